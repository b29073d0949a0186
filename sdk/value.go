package sdk

import (
	"reflect"

	"cellarer/sdk/abi"
	"cellarer/sdk/guest"
	"cellarer/sdk/internal/codec"
)

// Value is a JSON object that the host holds: a tool's arguments or the gate's
// answer. Passing it to the gate or returning it costs nothing, whatever its
// size. It lasts until the call ends.
type Value struct{ handle abi.Handle }

// Decode reads the value as [Unmarshal] does.
func (v Value) Decode(into any) error {
	if same, ok := into.(*Value); ok {
		*same = v
		return nil
	}
	return codec.Unmarshal(v.String(), into)
}

// String returns the JSON.
func (v Value) String() string {
	if v.handle == abi.HandleNone {
		return "{}"
	}
	return guest.Read(v.handle)
}

// Bytes returns the JSON.
func (v Value) Bytes() []byte { return []byte(v.String()) }

// MarshalJSON lets a value be a part of a larger result.
func (v Value) MarshalJSON() ([]byte, error) { return v.Bytes(), nil }

// Marshal is encoding/json's, several times faster in the sandbox. A nil slice
// or map is written empty rather than null.
func Marshal(value any) ([]byte, error) { return codec.Marshal(value) }

// Unmarshal is encoding/json's, several times faster in the sandbox. A number
// may arrive in quotes, as integers beyond 2^53 do, and may be read into a
// string or a json.Number, which keeps a decimal exact.
func Unmarshal[T string | ~[]byte](data T, into any) error {
	return codec.Unmarshal(string(data), into)
}

// Prepare studies a type during init, which would otherwise happen in each call
// that decodes or encodes it. The types of a tool's arguments and result are
// prepared already.
func Prepare[T any]() { codec.Prepare(reflect.TypeFor[T]()) }
