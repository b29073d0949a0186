// Package value holds what a database cell is, and what times, numbers and
// words mean whichever way a source spells them. It imports nothing of ours.
package value
