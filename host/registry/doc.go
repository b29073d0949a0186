// Package registry knows which plugins are installed where, which of their
// tools, resources and prompts a caller may use, and runs those through the
// sandbox and the gate. Every way into the server goes through it.
//
// All that it knows lies in the catalog. It serves from an immutable picture of
// one catalog version, so a call ends on the version that it began with, and a
// module is loaded only when it is called.
//
// It imports sandbox, gate and what lies below them.
package registry
