// Package fair shares what a node can do at once among its databases, and
// refuses what cannot wait. It imports nothing of host.
package fair
