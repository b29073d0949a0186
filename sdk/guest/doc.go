// Package guest is a Go module's side of the calling convention: the imports and
// exports of docs/abi.md, and the care that Go's runtime needs to run from a
// snapshot. Plugins use package sdk; an interpreter uses this directly.
//
// It compiles for other systems too, so that editors and `go vet` work on a
// plugin, but runs only in the sandbox.
package guest

// Handle is an abi.Handle. It is not imported, so that an interpreter need not be
// built again whenever the contract gains a type.
type Handle = int32

// Handler answers the host.
type Handler interface {
	Describe() Handle
	Call(kind, index int32) Handle
}

// Served is what the exports lead to.
var Served Handler
