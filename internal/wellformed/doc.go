// Package wellformed checks JSON that comes from outside, before the quick
// decoder, which would recurse without end, is let at it.
//
// It imports nothing of Cellarer.
package wellformed
