// Command extism is a plugin that uses Extism's imports as its kits do.
package main

import (
	"fmt"
	"strings"
)

//go:wasmimport extism:host/env alloc
func alloc(length uint64) uint64

//go:wasmimport extism:host/env free
func free(offset uint64)

//go:wasmimport extism:host/env length
func length(offset uint64) uint64

//go:wasmimport extism:host/env load_u8
func load(offset uint64) uint32

//go:wasmimport extism:host/env store_u8
func store(offset uint64, value uint32)

//go:wasmimport extism:host/env input_offset
func inputOffset() uint64

//go:wasmimport extism:host/env output_set
func outputSet(offset, length uint64)

//go:wasmimport extism:host/env error_set
func errorSet(offset uint64)

//go:wasmimport extism:host/env config_get
func configGet(key uint64) uint64

//go:wasmimport extism:host/env var_get
func varGet(key uint64) uint64

//go:wasmimport extism:host/env var_set
func varSet(key, value uint64)

//go:wasmimport extism:host/env log_info
func logInfo(message uint64)

//go:wasmimport extism:host/env http_request
func httpRequest(request, body uint64) uint64

//go:wasmimport extism:host/env http_status_code
func httpStatus() int32

//go:wasmimport extism:host/user cellarer_call
func gate(operation, args uint64) uint64

func put(text string) uint64 {
	offset := alloc(uint64(len(text)))
	for i := range len(text) {
		store(offset+uint64(i), uint32(text[i]))
	}
	return offset
}

func get(offset uint64) string {
	text := make([]byte, length(offset))
	for i := range text {
		text[i] = byte(load(offset + uint64(i)))
	}
	return string(text)
}

func answer(text string) int32 {
	outputSet(put(text), uint64(len(text)))
	return 0
}

//go:wasmexport shout
func shout() int32 {
	logInfo(put("shouting"))
	return answer(strings.ToUpper(get(inputOffset())) + get(configGet(put("suffix"))))
}

//go:wasmexport remember
func remember() int32 {
	before := get(varGet(put("seen")))
	varSet(put("seen"), put("yes"))
	return answer(fmt.Sprintf(`{"before":%q,"after":%q}`, before, get(varGet(put("seen")))))
}

//go:wasmexport fetch
func fetch() int32 {
	body := get(httpRequest(put(`{"url":"https://example.com","method":"post"}`), put("hi")))
	return answer(fmt.Sprint(httpStatus(), " ", body))
}

//go:wasmexport search
func search() int32 { return answer(get(gate(put("search_entities"), inputOffset()))) }

//go:wasmexport fail
func fail() int32 {
	errorSet(put("no stock"))
	return 1
}

//go:wasmexport status
func status() int32 { return 7 }

//go:wasmexport recycle
func recycle() int32 {
	for range 100 {
		first, second := alloc(1<<20), alloc(1<<20)
		free(first)
		free(second)
	}
	return answer(`{}`)
}

//go:wasmexport hoard
func hoard() int32 {
	for {
		alloc(1 << 20)
	}
}

//go:wasmexport stray
func stray() int32 { return int32(load(1 << 63)) }

func main() {}
