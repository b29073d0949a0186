package server

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"cellarer/internal/wellformed"
)

// leastLifted is the size of a request from which lifting its arguments pays.
const leastLifted = 1 << 10

// liftArguments takes the arguments out of a tool call, and leaves an empty
// object in their place. The SDK, which has no use for them, would scan them a
// dozen times. Any other message, and any that is in doubt, comes back whole.
func liftArguments(message []byte) (rest, arguments []byte) {
	d := jsontext.NewDecoder(bytes.NewBuffer(message), wellformed.Lenient...)
	var isCall bool
	var end int
	inParams := func(name string) bool {
		value, err := d.ReadValue()
		if name == "arguments" {
			end = int(d.InputOffset())
			arguments = message[end-len(value) : end]
		}
		return err == nil
	}
	sound := eachMember(d, func(name string) bool {
		if name == "params" {
			return eachMember(d, inParams)
		}
		value, err := d.ReadValue()
		isCall = isCall || name == "method" && string(value) == `"tools/call"`
		return err == nil
	})
	if !sound || !isCall || !bytes.HasPrefix(arguments, []byte("{")) {
		return message, nil
	}
	return slices.Concat(message[:end-len(arguments)], []byte("{}"), message[end:]), arguments
}

// eachMember has read consume the value of each member of an object. It gives
// up on a name that comes twice, and on more members than a message has.
func eachMember(d *jsontext.Decoder, read func(name string) bool) bool {
	const most = 16
	if opening, err := d.ReadToken(); err != nil || opening.Kind() != '{' {
		return false
	}
	for seen := make([]string, 0, most); len(seen) < most; {
		token, err := d.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err == nil
		}
		name := token.String()
		if slices.Contains(seen, name) || !read(name) {
			return false
		}
		seen = append(seen, name)
	}
	return false
}
