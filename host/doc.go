// Package host wires Cellarer's parts together, by hand and in one place, and
// holds the few jobs that span several of them. The parts are the packages below it.
package host
