// Package plugins carries the modules that come with the program: the built-in
// tools, linked into one module by the package builtin, and the interpreter
// that runs JavaScript plugins.
//
// They are committed in compiled form, because `go install` runs no generator.
// After a change to their source, run `go generate ./plugins`; a test fails
// until then.
package plugins

//go:generate go run ./internal/generate
