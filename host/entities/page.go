package entities

import (
	"strconv"

	"github.com/segmentio/encoding/json"

	"cellarer/host/expr"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// The limits of a result.
const (
	// MaxResult is the size at which clients begin to cut a result without telling the model.
	MaxResult = 50_000
	MaxLimit  = 1000

	defaultLimit = 20
	// listRoom leaves room for what follows a result's list.
	listRoom = MaxResult - 1500
)

const cutHint = "long texts were cut; read one in parts with substr(PROPERTY, START, LENGTH) in props, or ask for fewer props"

// page writes a result that begins with a list, and ends the list at the
// first whole item that is past the limit or would not fit.
type page struct {
	text  []byte
	limit int
	items int
	// more says that an item was left out, full that it was for want of room,
	// and cut that the only item's texts were shortened.
	more, full, cut bool
}

func newPage(list string, limit int) *page {
	return &page{text: append(append(append(make([]byte, 0, 2048), `{"`...), list...), `":[`...), limit: limit}
}

// limitOf checks a call's limit and skip.
func limitOf(limit *int, usual, skip int) (int, error) {
	switch {
	case skip < 0 || limit != nil && *limit < 0:
		return 0, invalid("", "limit and skip cannot be negative")
	case limit == nil:
		return usual, nil
	case *limit > MaxLimit:
		return 0, abi.Errorf(abi.CodeLimit, "limit is %d at most", MaxLimit).WithHint("read on in further calls, or use aggregate_entities for totals")
	}
	return *limit, nil
}

// add appends the item that write appends, and reports whether it was kept.
func (p *page) add(write func(text []byte) []byte) bool {
	if p.more = p.more || p.items == p.limit; p.more {
		return false
	}
	end := len(p.text)
	if p.items > 0 {
		p.text = append(p.text, ',')
	}
	if p.text = write(p.text); len(p.text) > listRoom && p.items > 0 {
		p.text, p.more, p.full = p.text[:end], true, true
		return false
	}
	p.items++
	return true
}

// addObject adds a row as an object that begins with the members in head.
func (p *page) addObject(head string, outputs projection, cells []value.Value) bool {
	return p.add(func(text []byte) []byte {
		text = append(append(text, '{'), head...)
		if p.items == 0 {
			text, p.cut = outputs.appendWithin(text, cells, listRoom-len(text)-1)
		} else {
			text = outputs.appendMembers(text, cells)
		}
		return append(text, '}')
	})
}

// addValue adds an item that is made of plain strings, numbers and structs.
func (p *page) addValue(item any) bool {
	return p.add(func(text []byte) []byte { return appendValue(text, item) })
}

func appendValue(text []byte, plain any) []byte {
	text, _ = json.Append(text, plain, json.SortMapKeys) // plain values always encode
	return text
}

func (p *page) value(name string, plain any) {
	p.member(name)
	p.text = appendValue(p.text, plain)
}

func (p *page) endList() { p.text = append(p.text, ']') }

func (p *page) member(name string) {
	p.text = append(append(append(p.text, `,"`...), name...), `":`...)
}

func (p *page) number(name string, n int) {
	p.member(name)
	p.text = strconv.AppendInt(p.text, int64(n), 10)
}

func (p *page) string(name, s string) {
	p.member(name)
	p.text = expr.AppendString(p.text, s)
}

// end closes the result. goOn says how to get what did not fit.
func (p *page) end(goOn string) []byte {
	if p.full || p.cut {
		p.text = append(p.text, `,"truncated":true`...)
		if p.cut {
			goOn = cutHint
		}
		p.string("hint", goOn)
	}
	return append(p.text, '}')
}
