package codec

import (
	"encoding"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// Unmarshal reads JSON into what a pointer points at. The strings that it
// stores share the memory of text.
func Unmarshal(text string, into any) error {
	v := reflect.ValueOf(into)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return errors.New("JSON must be read into a pointer that is not nil")
	}
	d := decoder{scanner: scanner{text: text}}
	d.value(planOf(v.Type().Elem()), v.Elem())
	return d.end()
}

type decoder struct {
	scanner
	// member is the name that was read last, for errors.
	member string
}

// mismatch fails because the value that began at start does not fit.
func (d *decoder) mismatch(p *plan, start int, cause error) {
	if d.err != nil {
		return
	}
	d.at = start
	found := d.skip()
	const shown = 40
	message := "cannot read " + strings.ToValidUTF8(found[:min(len(found), shown)], "") + " as " + p.typ.String()
	if d.member != "" {
		message += " for `" + d.member + "`"
	}
	if cause != nil {
		message += ": " + cause.Error()
	}
	d.fail(errors.New(message))
}

func (d *decoder) value(p *plan, v reflect.Value) {
	first := d.peek()
	start, fits := d.at, true
	switch {
	case first == 'n' && p.reads != asJSON:
		d.word("null")
		v.SetZero()
	case p.reads != plain:
		if err := d.custom(p, v, first); err != nil {
			d.mismatch(p, start, err)
		}
	case p.kind == reflect.String && first == '"':
		v.SetString(d.string())
	case p.kind == reflect.String || p.kind <= reflect.Float64:
		fits = first != '{' && first != '[' && setScalar(p, v, d.scalar(first))
	default:
		fits = d.composite(p, v, first)
	}
	if !fits {
		d.mismatch(p, start, nil)
	}
}

// scalar returns the text of a string, number or boolean.
func (d *decoder) scalar(first byte) string {
	switch first {
	case '"':
		return d.string()
	case 't', 'f':
		return d.skip()
	}
	return d.number()
}

func setScalar(p *plan, v reflect.Value, text string) bool {
	switch {
	case p.kind == reflect.String:
		v.SetString(text)
		return true
	case p.kind == reflect.Bool:
		v.SetBool(text == "true")
		return text == "true" || text == "false"
	case p.kind <= reflect.Int64:
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			n, err = strconv.ParseInt(whole(text), 10, 64)
		}
		v.SetInt(n)
		return err == nil && v.Int() == n
	case p.kind <= reflect.Uintptr:
		n, err := strconv.ParseUint(whole(text), 10, 64)
		v.SetUint(n)
		return err == nil && v.Uint() == n
	}
	x, err := strconv.ParseFloat(text, 64)
	v.SetFloat(x)
	return err == nil && !math.IsNaN(x) && !math.IsInf(v.Float(), 0)
}

// whole drops a fraction of zeros: JSON Schema takes 5.0 for an integer.
func whole(number string) string {
	if before, fraction, ok := strings.Cut(number, "."); ok && strings.Trim(fraction, "0") == "" {
		return before
	}
	return number
}

func (d *decoder) composite(p *plan, v reflect.Value, first byte) bool {
	switch {
	case p.kind == reflect.Struct && first == '{':
		d.fields(p, v)
	case (p.kind == reflect.Slice || p.kind == reflect.Array) && first == '[':
		d.items(p, v)
	case p.kind == reflect.Map && first == '{':
		return d.entries(p, v)
	case p.kind == reflect.Pointer:
		d.value(p.elem, allocated(v))
	case p.kind == reflect.Interface && v.NumMethod() == 0:
		if value := d.dynamic(); value != nil {
			v.Set(reflect.ValueOf(value))
		}
	default:
		return false
	}
	return true
}

// allocated returns what a pointer points at, making it if need be.
func allocated(pointer reflect.Value) reflect.Value {
	if pointer.IsNil() {
		pointer.Set(reflect.New(pointer.Type().Elem()))
	}
	return pointer.Elem()
}

func (d *decoder) fields(p *plan, v reflect.Value) {
	next := 0
	for more := d.open('}'); more; more = d.next('}') {
		// Members mostly come in the order of the fields, with no space between.
		if next < len(p.fields) && strings.HasPrefix(d.text[d.at:], p.fields[next].key) {
			d.at += len(p.fields[next].key)
		} else if found := p.find(d.key()); found >= 0 {
			next = found
		} else {
			d.skip()
			continue
		}
		f := &p.fields[next]
		member := v.Field(f.index[0])
		for _, index := range f.index[1:] {
			if member.Kind() == reflect.Pointer {
				member = allocated(member)
			}
			member = member.Field(index)
		}
		d.member = f.name
		d.value(f.plan, member)
		next++
	}
}

// find returns the field with a name, in another case if there is none in the
// same, or else -1.
func (p *plan) find(name string) int {
	found := -1
	for i := range p.fields {
		candidate := p.fields[i].name
		if candidate == name {
			return i
		}
		if found < 0 && len(candidate) == len(name) && strings.EqualFold(candidate, name) {
			found = i
		}
	}
	return found
}

func (d *decoder) items(p *plan, v reflect.Value) {
	if v.SetZero(); p.kind == reflect.Slice {
		v.Grow(8)
	}
	n := 0
	for more := d.open(']'); more; more = d.next(']') {
		if p.kind == reflect.Slice {
			v.Grow(1)
			v.SetLen(n + 1)
		}
		if n < v.Len() {
			d.value(p.elem, v.Index(n))
		} else {
			d.skip()
		}
		n++
	}
}

func (d *decoder) entries(p *plan, v reflect.Value) bool {
	keys := planOf(p.typ.Key())
	if keys.kind != reflect.String && keys.kind > reflect.Uintptr {
		return false
	}
	if v.IsNil() {
		v.Set(reflect.MakeMap(p.typ))
	}
	key, value := reflect.New(keys.typ).Elem(), reflect.New(p.elem.typ).Elem()
	for more := d.open('}'); more; more = d.next('}') {
		if d.member = d.key(); !setScalar(keys, key, d.member) {
			return false
		}
		value.SetZero()
		d.value(p.elem, value)
		v.SetMapIndex(key, value)
	}
	return true
}

func (d *decoder) dynamic() any {
	switch d.peek() {
	case '"':
		return d.string()
	case '{':
		object := map[string]any{}
		for more := d.open('}'); more; more = d.next('}') {
			key := d.key()
			object[key] = d.dynamic()
		}
		return object
	case '[':
		array := []any{}
		for more := d.open(']'); more; more = d.next(']') {
			array = append(array, d.dynamic())
		}
		return array
	case 't', 'f':
		return d.boolean()
	case 'n':
		d.word("null")
		return nil
	}
	text := d.number()
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.Abs(x) >= maxExact && !strings.ContainsAny(text, ".eE") {
		return json.Number(text)
	}
	return x
}

func (d *decoder) custom(p *plan, v reflect.Value, first byte) error {
	switch {
	case p.reads == asJSON:
		if raw := d.skip(); d.err == nil {
			return methods[json.Unmarshaler](v).UnmarshalJSON([]byte(raw))
		}
		return nil
	case p.reads == asNumber && first != '{' && first != '[':
		number := scanner{text: d.scalar(first)}
		v.SetString(number.number())
		return number.end()
	case first != '"':
		return errors.New("it is not a string")
	case p.reads == asText:
		return methods[encoding.TextUnmarshaler](v).UnmarshalText([]byte(d.string()))
	}
	data, err := base64.StdEncoding.DecodeString(d.string())
	v.SetBytes(data)
	return err
}
