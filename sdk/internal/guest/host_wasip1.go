package guest

import (
	"unsafe"

	"cellarer/sdk/abi"
)

//go:wasmexport cellarer_describe
func describe() abi.Handle {
	if Served == nil {
		panic("call sdk.Serve in an init function: a plugin's main function never runs")
	}
	manifest := Served.Describe()
	findRandomState()
	warmHeap()
	return manifest
}

//go:wasmexport cellarer_call
func invoke(kind abi.Kind, index int32) abi.Handle {
	reseed()
	return Served.Call(kind, int(index))
}

//go:wasmimport cellarer create
//go:noescape
func create(data unsafe.Pointer, length int32) abi.Handle

//go:wasmimport cellarer size
func size(handle abi.Handle) int32

//go:wasmimport cellarer read
//go:noescape
func read(handle abi.Handle, into unsafe.Pointer)

// Drop frees a handle's bytes.
//
//go:wasmimport cellarer drop
func Drop(handle abi.Handle)

// Call asks the gate to run an operation.
//
//go:wasmimport cellarer call
func Call(operation string, args abi.Handle) abi.Handle

// Attach adds an abi.Content to the result.
//
//go:wasmimport cellarer attach
func Attach(content abi.Handle)

// Ask makes abi.Questions the result.
//
//go:wasmimport cellarer ask
func Ask(questions abi.Handle)

// Progress reports how far the call has come.
//
//go:wasmimport cellarer progress
func Progress(done, total float64, message string)

// Create gives the host a copy of data.
func Create(data []byte) abi.Handle {
	return create(unsafe.Pointer(unsafe.SliceData(data)), int32(len(data)))
}

// Read returns the bytes of a handle.
func Read(handle abi.Handle) string {
	data := make([]byte, size(handle))
	read(handle, unsafe.Pointer(unsafe.SliceData(data)))
	return unsafe.String(unsafe.SliceData(data), len(data))
}
