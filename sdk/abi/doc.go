// Package abi is the contract between the host and a plugin: the manifest, the
// values that cross the boundary, and the numbers of the calling convention.
// docs/abi.md describes the same contract for other languages.
//
// It imports only the standard library, because it is linked into every Go
// plugin.
package abi
