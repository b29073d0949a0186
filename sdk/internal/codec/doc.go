// Package codec reads and writes JSON inside a guest, where encoding/json is
// too slow, and infers schemas from Go types.
//
// It follows encoding/json's tags and interfaces, and differs where the gate's
// values call for it: a nil slice or map is written empty rather than null; a
// number may arrive in quotes, and may be read into a string; and an integer
// that a float64 would round is a json.Number in an interface.
package codec
