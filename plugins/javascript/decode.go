package main

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/dop251/goja"
)

// decoder makes values of the host's JSON, which is valid. It is several times
// quicker than the interpreter's JSON.parse, and gives as strings the integers
// that JavaScript would round.
type decoder struct {
	vm   *goja.Runtime
	text string
	at   int
}

func decode(vm *goja.Runtime, text string) goja.Value { return (&decoder{vm: vm, text: text}).value() }

// peek returns the first byte of the next value, or the end of a list or an object.
func (d *decoder) peek() byte {
	for ; ; d.at++ {
		if b := d.text[d.at]; b > ' ' && b != ',' && b != ':' {
			return b
		}
	}
}

func (d *decoder) value() goja.Value {
	switch d.peek() {
	case '{':
		object := d.vm.NewObject()
		// Assigning would take __proto__ for the prototype.
		d.members(func(name string) {
			must(object, object.DefineDataProperty(name, d.value(), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE))
		})
		return object
	case '[':
		var items []any
		for d.at++; d.peek() != ']'; {
			items = append(items, d.value())
		}
		d.at++
		return d.vm.NewArray(items...)
	case '"':
		return d.vm.ToValue(d.string())
	}
	switch word := d.skip(); {
	case word == "null":
		return goja.Null()
	case word == "true" || word == "false":
		return d.vm.ToValue(word == "true")
	case wouldRound(word):
		return d.vm.ToValue(word)
	default:
		number, _ := strconv.ParseFloat(word, 64) // one that is too large is infinite
		return d.vm.ToValue(number)
	}
}

// members reads an object. each must read or skip the member's value.
func (d *decoder) members(each func(name string)) {
	d.peek()
	for d.at++; d.peek() != '}'; {
		each(d.string())
	}
	d.at++
}

func (d *decoder) string() (text string) {
	quoted := d.skip()
	if !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	err := json.Unmarshal([]byte(quoted), &text)
	return must(text, err)
}

// skip returns the text of the next value.
func (d *decoder) skip() string {
	first, start := d.peek(), d.at
	if first != '"' && first != '{' && first != '[' {
		for d.at < len(d.text) && d.text[d.at] > ' ' && d.text[d.at] != ',' && d.text[d.at] != ']' && d.text[d.at] != '}' {
			d.at++
		}
		return d.text[start:d.at]
	}
	for depth := 0; ; {
		switch d.text[d.at] {
		case '"':
			d.at = closingQuote(d.text, d.at+1)
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if d.at++; depth == 0 {
			return d.text[start:d.at]
		}
	}
}
