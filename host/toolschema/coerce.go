package toolschema

import (
	"bytes"
	stdjson "encoding/json"
	"slices"
	"strconv"

	"github.com/segmentio/encoding/json"

	"cellarer/internal/wellformed"
	"cellarer/sdk/abi"
)

// Coerce returns the arguments in the types that the schema names, or an
// *abi.Error that says how to mend them.
//
// A number, boolean, list or object may come as a string, a lone value stands
// for a list of one, and a listed property that is null is absent. Numbers keep
// their digits, and what the schema leaves open is copied byte for byte.
func (s *Schema) Coerce(args []byte) ([]byte, error) {
	args = bytes.TrimSpace(args)
	if len(args) == 0 || string(args) == "null" {
		args = []byte("{}")
	}
	if !wellformed.UTF8(args) {
		return nil, abi.Errorf(abi.CodeInvalid, "the arguments are not valid JSON in UTF-8").WithHint("send one JSON object")
	}
	out, bad := s.root.coerceText(make([]byte, 0, len(args)), args)
	if bad != nil {
		return nil, bad.asError("the arguments")
	}
	if s.whole == nil {
		return out, nil
	}
	var value any
	err := stdjson.Unmarshal(out, &value)
	if err == nil {
		err = s.whole.Validate(value)
	}
	if err != nil {
		return nil, abi.Errorf(abi.CodeInvalid, "the arguments do not fit the schema: %.300s", err.Error())
	}
	return out, nil
}

// cursor walks well-formed JSON.
type cursor struct {
	json.Tokenizer

	text []byte
}

// more moves to the next member or item, and reports whether there is one.
func (c *cursor) more() bool {
	if c.Next(); c.Delim == ',' {
		c.Next()
	}
	return c.Delim != '}' && c.Delim != ']'
}

// skip moves to the last token of the current value, and returns the value.
func (c *cursor) skip() []byte {
	start := len(c.text) - c.Remaining() - len(c.Value)
	if c.Delim != 0 {
		for depth := c.Depth; c.Next() && c.Depth > depth; {
			continue
		}
	}
	return c.text[start : len(c.text)-c.Remaining()]
}

// quoted returns the JSON object or list that the current string spells.
func (c *cursor) quoted(opening byte) ([]byte, bool) {
	if !c.Value.String() {
		return nil, false
	}
	text := bytes.TrimSpace(c.String())
	return text, len(text) > 0 && text[0] == opening && wellformed.UTF8(text)
}

func (n *node) coerceText(out, text []byte) ([]byte, *fault) {
	c := cursor{text: text}
	c.Reset(text)
	defer c.Reset(nil) // gives the tokenizer's stack back to its pool
	c.Next()
	return n.coerce(out, &c)
}

// coerce appends the value at c to out, and leaves c on the value's last token.
func (n *node) coerce(out []byte, c *cursor) ([]byte, *fault) {
	switch n.Type {
	case "object":
		return n.coerceObject(out, c)
	case "array":
		return n.coerceList(out, c)
	case "string":
		return n.coerceString(out, c)
	case "number", "integer":
		return n.coerceNumber(out, c)
	case "boolean":
		return coerceBoolean(out, c)
	case "null":
		if !c.Value.Null() {
			return nil, mismatch("null", c)
		}
	}
	return append(out, c.skip()...), nil
}

func (n *node) coerceObject(out []byte, c *cursor) ([]byte, *fault) {
	if text, ok := c.quoted('{'); ok {
		return n.coerceText(out, text)
	}
	if c.Delim != '{' {
		return nil, mismatch("an object", c)
	}
	if n.others == anything && len(n.fields) == 0 {
		return append(out, c.skip()...), nil
	}
	out = append(out, '{')
	given := make([]bool, len(n.fields))
	for c.more() {
		var bad *fault
		if out, bad = n.coerceMember(out, c, given); bad != nil {
			return nil, bad
		}
	}
	for i, f := range n.fields {
		switch {
		case given[i]:
		case f.required:
			return nil, faultf("is required").within(n.names[i])
		case f.fallback != nil:
			out = append(json.AppendEscape(separate(out), n.names[i], 0), ':')
			out = append(out, f.fallback...)
		}
	}
	return append(out, '}'), nil
}

func (n *node) coerceMember(out []byte, c *cursor, given []bool) ([]byte, *fault) {
	key, name := c.Value, c.String()
	c.Next() // the colon
	c.Next()
	member := n.others
	switch i := slices.IndexFunc(n.names, func(listed string) bool { return listed == string(name) }); {
	case i < 0 && member == nil:
		return nil, unknown(string(name), n.names)
	case i < 0:
	case n.fields[i].absent(c):
		return out, nil
	case given[i]:
		return nil, faultf("is given twice").within(string(name))
	default:
		given[i], member = true, n.fields[i].node
	}
	out, bad := member.coerce(append(append(separate(out), key...), ':'), c)
	if bad != nil {
		return nil, bad.within(string(name))
	}
	return out, nil
}

// absent reports whether the value at c is a client's way to leave a property out.
func (n *node) absent(c *cursor) bool {
	if n.Type == "" || n.Type == "string" {
		return c.Value.Null()
	}
	return c.Value.Null() || string(c.Value) == `""` || string(c.Value) == `"null"`
}

func (n *node) coerceList(out []byte, c *cursor) ([]byte, *fault) {
	if text, ok := c.quoted('['); ok {
		return n.coerceText(out, text)
	}
	lone := c.Delim != '['
	out = append(out, '[')
	count := 0
	for ; lone && count == 0 || !lone && c.more(); count++ {
		var bad *fault
		if out, bad = n.items.coerce(separate(out), c); bad != nil {
			return nil, bad.within("[" + strconv.Itoa(count) + "]")
		}
	}
	return append(out, ']'), checkCount(count, n.MinItems, n.MaxItems, "items")
}

// separate appends a comma, unless an object or list has only just begun.
func separate(out []byte) []byte {
	if last := out[len(out)-1]; last == '{' || last == '[' {
		return out
	}
	return append(out, ',')
}
