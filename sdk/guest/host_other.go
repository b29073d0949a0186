//go:build !wasip1

package guest

const outside = "a plugin runs only in the sandbox: test it with cellarer/sdk/plugintest"

// Create gives the host a copy of data.
func Create([]byte) Handle { panic(outside) }

// Read returns the bytes of a handle.
func Read(Handle) string { panic(outside) }

// Drop frees a handle's bytes.
func Drop(Handle) { panic(outside) }

// Call asks the gate to run an operation.
func Call(string, Handle) Handle { panic(outside) }

// Attach adds an abi.Content to the result.
func Attach(Handle) { panic(outside) }

// Ask makes abi.Questions the result.
func Ask(Handle) { panic(outside) }

// Progress reports how far the call has come.
func Progress(_, _ float64, _ string) { panic(outside) }
