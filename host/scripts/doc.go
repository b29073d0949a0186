// Package scripts runs the JavaScript of a database's design in the sandbox.
// Package entities decides when a script runs, what it is shown and what comes
// of its changes; this one loads it, bounds it, answers its requests and words
// its failures.
package scripts
