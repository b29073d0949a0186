package value

import (
	"strings"

	"github.com/google/uuid"
)

// UUID reads a cell that holds a UUID in one of its [Spellings].
func (v Value) UUID() (uuid.UUID, bool) {
	if v.Class == ClassBlob && len(v.Text) == len(uuid.Nil) {
		return uuid.UUID([]byte(v.Text)), true
	}
	const braced = 38
	id, err := uuid.Parse(v.Text)
	wrapped := len(v.Text) < braced || len(v.Text) == braced && v.Text[0] == '{' && v.Text[braced-1] == '}'
	return id, err == nil && v.Class == ClassText && wrapped && (!strings.ContainsAny(v.Text, "ABCDEF") || !strings.ContainsAny(v.Text, "abcdef"))
}

// Spellings lists the ways in which a cell may hold a UUID: as 16 bytes, or in
// one letter case with hyphens, without them or in braces. They are few, so
// that an index can be asked for each.
func Spellings(id uuid.UUID) []Value {
	spellings := []Value{Blob(string(id[:]))}
	for _, text := range []string{id.String(), strings.ReplaceAll(id.String(), "-", ""), "{" + id.String() + "}"} {
		spellings = append(spellings, Text(text), Text(strings.ToUpper(text)))
	}
	return spellings
}
