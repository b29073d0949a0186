package guest

import (
	"unsafe"
)

//go:wasmexport cellarer_describe
func describe() Handle {
	if Served == nil {
		panic("call sdk.Serve in an init function: a plugin's main function never runs")
	}
	manifest := Served.Describe()
	warmHeap()
	findRandomState()
	return manifest
}

//go:wasmexport cellarer_call
func invoke(kind, index int32) Handle {
	reseed()
	return Served.Call(kind, index)
}

//go:wasmimport cellarer create
//go:noescape
func create(data unsafe.Pointer, length int32) Handle

//go:wasmimport cellarer size
func size(handle Handle) int32

//go:wasmimport cellarer read
//go:noescape
func read(handle Handle, into unsafe.Pointer)

// Drop frees a handle's bytes.
//
//go:wasmimport cellarer drop
func Drop(handle Handle)

// Call asks the gate to run an operation.
//
//go:wasmimport cellarer call
func Call(operation string, args Handle) Handle

// Attach adds an abi.Content to the result.
//
//go:wasmimport cellarer attach
func Attach(content Handle)

// Ask makes abi.Questions the result.
//
//go:wasmimport cellarer ask
func Ask(questions Handle)

// Progress reports how far the call has come.
//
//go:wasmimport cellarer progress
func Progress(done, total float64, message string)

// Create gives the host a copy of data.
func Create(data []byte) Handle {
	return create(unsafe.Pointer(unsafe.SliceData(data)), int32(len(data)))
}

// Read returns the bytes of a handle.
func Read(handle Handle) string {
	data := make([]byte, size(handle))
	read(handle, unsafe.Pointer(unsafe.SliceData(data)))
	return unsafe.String(unsafe.SliceData(data), len(data))
}
