package rewrite_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cellarer/host/sandbox/internal/wasmtest"
)

func segment(address int, content string) string {
	return "\x00" + number(int32(address)) + "\x0b" + wasmtest.Sized(content)
}

func withData(code string, segments ...string) []byte {
	module := around(code + number(0))
	module.Sections[11], module.Sections[12] = vector(segments...), wasmtest.Uint(len(segments))
	return module.Bytes()
}

func TestDataSegmentsThatLieCloseAreJoined(t *testing.T) {
	out := rewritten(t, withData("", segment(100, "ab"), segment(1000, "e"), segment(104, "c"), segment(105, "d")))
	if !bytes.HasSuffix(out, []byte(vector(segment(100, "ab\x00\x00cd"), segment(1000, "e")))) {
		t.Errorf("it ends in % x", out[len(out)-40:])
	}
}

func TestJoinedDataFillsTheSameMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var segments []string
		for address := random.IntN(100); len(segments) < 6; address += random.IntN(300) - 12 {
			segments = append(segments, segment(address, strings.Repeat(string(rune('a'+len(segments))), random.IntN(40))))
		}
		code := ""
		switch random.IntN(6) {
		case 0:
			slices.Reverse(segments)
		case 1: // memory.init copies a segment that it names by its index
			segments, code = append(segments, "\x01\x02xy"), number(5)+number(0)+number(2)+"\xfc\x08\x06\x00"
		case 2:
			segments = append(segments, segment(1<<16-1-random.IntN(2), "yz"))
		}
		wasm := withData(code, segments...)
		want, wantErr := run(t, wasm)
		if got, err := run(t, rewritten(t, wasm)); (err == nil) != (wantErr == nil) || !bytes.Equal(got.memory, want.memory) {
			t.Fatalf("%q: the memories differ, or %v is not %v", segments, err, wantErr)
		}
	}
}
