package memory

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// TestRestoreUndoesAnyWrites runs on every kind of memory that works here.
func TestRestoreUndoesAnyWrites(t *testing.T) {
	const size = 6 << 20
	original := make([]byte, size)
	for i := range size / 2 { // the rest is a hole
		original[i] = byte(i % 251)
	}
	for name, allocate := range allocators(t) {
		t.Run(name, func(t *testing.T) {
			first, second := must(allocate(2*size)), must(allocate(2*size))
			copy(first.Reallocate(size), original)
			snapshot := must(first.Capture())
			defer snapshot.Close()
			memories := []Linear{first, second}
			for _, memory := range memories {
				defer memory.Free()
				memory.Reallocate(size)[size-1] = 1
				must(0, memory.Attach(snapshot))
			}
			rapid.Check(t, func(t *rapid.T) {
				which := rapid.IntRange(0, 1).Draw(t, "memory")
				scribble(t, memories[which].Reallocate(size))
				if !bytes.Equal(memories[1-which].Reallocate(size), original) {
					t.Fatal("a write shows in another memory")
				}
				must(0, memories[which].Restore())
				if !bytes.Equal(memories[which].Reallocate(size), original) {
					t.Fatal("a write has outlasted the restore")
				}
			})
		})
	}
}

// scribble writes bytes at even distances: a few or many, side by side or on
// pages of their own.
func scribble(t *rapid.T, data []byte) {
	at := rapid.IntRange(0, len(data)-1).Draw(t, "from")
	step := rapid.SampledFrom([]int{1, 4096, 3 * 4096, 40 * 4096}).Draw(t, "step")
	for range rapid.SampledFrom([]int{1, 10, 200, 2000}).Draw(t, "writes") {
		data[at%len(data)]++
		at += step
	}
}
