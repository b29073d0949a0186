package collections

import (
	"encoding/json"
	"fmt"

	"cellarer/sdk/abi"
)

// These sizes of JSON keep every result below the 50,000 characters of a tool's
// answer: it has either a list, or a text and an outline.
const (
	listBytes    = 40_000
	textBytes    = 25_000
	outlineBytes = 12_000
	// pieceBytes of text fit textBytes even if every byte is escaped as six.
	pieceBytes = 4_000
)

// Paging says which part of a long answer a result is. It is zero for a short one.
type Paging struct {
	Part      int  `json:"part,omitempty"`
	Parts     int  `json:"parts,omitempty"`
	Truncated bool `json:"truncated,omitempty"`
	// Next says how to go on.
	Next string `json:"next,omitempty"`
}

// pack groups items so that each group's JSON has at most limit bytes. There is
// always a first group.
func pack[T any](items []T, limit int) [][]T {
	groups, size := [][]T{{}}, 0
	for _, item := range items {
		encoded, _ := json.Marshal(item) // Text and finite numbers always encode.
		if size > 0 && size+len(encoded) > limit {
			groups, size = append(groups, nil), 0
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], item)
		size += len(encoded) + len(",")
	}
	return groups
}

// choosePart counts from one, and takes zero for the first.
func choosePart[T any](parts [][]T, number int) ([]T, Paging, error) {
	if number < 0 || number > len(parts) {
		return nil, Paging{}, abi.Errorf(abi.CodeInvalid, "no part %d", number).WithHint("the parts are 1 to %d", len(parts))
	}
	if len(parts) == 1 {
		return parts[0], Paging{}, nil
	}
	paging := Paging{Part: max(1, number), Parts: len(parts)}
	if paging.Part < paging.Parts {
		paging.Truncated, paging.Next = true, fmt.Sprintf("call again with part: %d", paging.Part+1)
	}
	return parts[paging.Part-1], paging, nil
}
