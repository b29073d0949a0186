// Package sandbox runs plugins. Every call starts from a clean instance, is
// bounded in time, memory and output, and reaches nothing but the gate that its
// request brings.
//
// A module is rewritten so that it can be interrupted (package rewrite),
// compiled, initialized once and snapshotted; after each call the pages that
// it wrote are put back (package memory). docs/sandbox.md gives the reasons,
// and docs/abi.md the guest's side.
//
// Of the project it imports only sdk/abi.
package sandbox
