// Package authoring is what `cellarer plugin new`, `build`, `test` and `dev` do.
// It needs nothing but the program: the templates, the SDK's source and the
// JavaScript declarations are embedded in it.
//
// It stands on top of package host, and only the command line imports it.
package authoring
