// Package exactjson reads and writes JSON without the two liberties that
// encoding/json takes: numbers stay as they are spelt, and so do <, > and &.
// It imports nothing of ours.
package exactjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// Decode reads one value, which must be all of the text. An untyped number becomes a [json.Number].
func Decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("there is more after the JSON value")
	}
	return nil
}

// Value returns what valid JSON holds, and nil for any other text.
func Value(text []byte) (value any) {
	if Decode(text, &value) != nil {
		return nil
	}
	return value
}

// Encode writes a value that was read from JSON, or one of our own types. It
// panics for one that JSON cannot hold.
func Encode(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}
