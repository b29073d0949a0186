//go:build wasip1

// Command guest is sdk/testdata/summary as a Go plugin for Extism: the same
// work through Extism's imports, eight bytes at a time as its kit moves them,
// with encoding/json as its kit uses.
package main

import (
	"encoding/binary"
	"encoding/json"
)

//go:wasmimport extism:host/env alloc
func alloc(length uint64) uint64

//go:wasmimport extism:host/env length
func length(offset uint64) uint64

//go:wasmimport extism:host/env load_u8
func load8(offset uint64) uint32

//go:wasmimport extism:host/env load_u64
func load64(offset uint64) uint64

//go:wasmimport extism:host/env store_u8
func store8(offset uint64, value uint32)

//go:wasmimport extism:host/env store_u64
func store64(offset, value uint64)

//go:wasmimport extism:host/env input_offset
func inputOffset() uint64

//go:wasmimport extism:host/env output_set
func outputSet(offset, length uint64)

//go:wasmimport extism:host/user cellarer_call
func gate(operation, args uint64) uint64

func put(data []byte) uint64 {
	offset := alloc(uint64(len(data)))
	at := 0
	for ; at+8 <= len(data); at += 8 {
		store64(offset+uint64(at), binary.LittleEndian.Uint64(data[at:]))
	}
	for ; at < len(data); at++ {
		store8(offset+uint64(at), uint32(data[at]))
	}
	return offset
}

func get(offset uint64) []byte {
	data := make([]byte, length(offset))
	at := 0
	for ; at+8 <= len(data); at += 8 {
		binary.LittleEndian.PutUint64(data[at:], load64(offset+uint64(at)))
	}
	for ; at < len(data); at++ {
		data[at] = byte(load8(offset + uint64(at)))
	}
	return data
}

type search struct {
	Type   string         `json:"type"`
	Filter string         `json:"filter"`
	Params map[string]any `json:"params"`
	Sort   []string       `json:"sort"`
}

type page struct {
	Entities []struct {
		ID       int64   `json:"_id"`
		Customer string  `json:"customer"`
		Status   string  `json:"status"`
		Date     string  `json:"date"`
		Quantity int     `json:"quantity"`
		Total    float64 `json:"total"`
		Note     string  `json:"note"`
	} `json:"entities"`
}

type summary struct {
	Customer string         `json:"customer"`
	Orders   int            `json:"orders"`
	Total    float64        `json:"total"`
	Statuses map[string]int `json:"statuses"`
}

//go:wasmexport summarize
func summarize() int32 {
	var in struct {
		Customer int `json:"customer"`
	}
	if json.Unmarshal(get(inputOffset()), &in) != nil {
		return 1
	}
	args, err := json.Marshal(search{"orders", "customer_id = :customer", map[string]any{"customer": in.Customer}, []string{"date desc"}})
	var found page
	if err != nil || json.Unmarshal(get(gate(put([]byte("search_entities")), put(args))), &found) != nil {
		return 1
	}
	out := summary{Orders: len(found.Entities), Statuses: map[string]int{}}
	for _, order := range found.Entities {
		out.Customer = order.Customer
		out.Total += order.Total
		out.Statuses[order.Status]++
	}
	result, err := json.Marshal(out)
	if err != nil {
		return 1
	}
	outputSet(put(result), uint64(len(result)))
	return 0
}

func main() {}
