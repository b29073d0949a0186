// Package rewrite turns a WebAssembly module into one that the sandbox can
// interrupt and restore.
//
// The rewritten module counts fuel at every function entry, loop head and bulk
// memory operation, and calls the host when it runs out; it counts the stack
// that its calls use; it asks the host for the size of its memory; and it
// exports its mutable globals. Whatever else could carry state from one call to
// the next is refused, and so is everything that this package does not know.
//
// It checks structure, not types: the runtime validates the output. It imports
// nothing of the project.
package rewrite
