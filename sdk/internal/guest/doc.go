// Package guest is the SDK's side of the calling convention: the imports and
// exports of docs/abi.md, and the care that Go's runtime needs to run from a
// snapshot.
//
// It compiles for other systems too, so that editors and `go vet` work on a
// plugin, but runs only in the sandbox.
package guest

import "cellarer/sdk/abi"

// Handler answers the host.
type Handler interface {
	Describe() abi.Handle
	Call(kind abi.Kind, index int) abi.Handle
}

// Served is what the exports lead to.
var Served Handler
