package codec

import (
	"encoding"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

const (
	maxDepth = 1000
	// maxExact is the largest integer up to which a float64 holds every one.
	maxExact = 1 << 53
)

// Marshal returns the JSON of a value.
func Marshal(value any) ([]byte, error) { return (&encoder{}).marshal(value) }

// MarshalResult is [Marshal] for a client, which may read numbers as floats:
// integers beyond 2^53 are written as strings.
func MarshalResult(value any) ([]byte, error) { return (&encoder{quoteLarge: true}).marshal(value) }

type encoder struct {
	out        []byte
	quoteLarge bool
	depth      int
	err        error
}

func (e *encoder) marshal(value any) ([]byte, error) {
	e.out = make([]byte, 0, 256)
	e.dynamic(reflect.ValueOf(value))
	return e.out, e.err
}

func (e *encoder) fail(message string) {
	if e.err == nil {
		e.err = errors.New("cannot write JSON: " + message)
	}
}

func (e *encoder) dynamic(v reflect.Value) {
	if v.IsValid() {
		e.value(planOf(v.Type()), v)
	} else {
		e.out = append(e.out, "null"...)
	}
}

func (e *encoder) value(p *plan, v reflect.Value) {
	switch {
	case p.writes != plain:
		e.custom(p, v)
	case p.kind == reflect.String:
		e.out = appendString(e.out, v.String())
	case p.kind == reflect.Bool:
		e.out = strconv.AppendBool(e.out, v.Bool())
	case p.kind <= reflect.Int64:
		e.integer(strconv.AppendInt(e.out, v.Int(), 10), v.Int() > maxExact || v.Int() < -maxExact)
	case p.kind <= reflect.Uintptr:
		e.integer(strconv.AppendUint(e.out, v.Uint(), 10), v.Uint() > maxExact)
	case p.kind <= reflect.Float64:
		e.float(v.Float(), p.typ.Bits())
	case e.depth >= maxDepth:
		e.fail("the value is nested too deeply, or refers to itself")
	case e.err == nil:
		e.depth++
		e.composite(p, v)
		e.depth--
	}
}

func (e *encoder) composite(p *plan, v reflect.Value) {
	switch p.kind {
	case reflect.Interface:
		e.dynamic(v.Elem())
	case reflect.Pointer:
		if v.IsNil() {
			e.out = append(e.out, "null"...)
		} else {
			e.value(p.elem, v.Elem())
		}
	case reflect.Slice, reflect.Array:
		e.out = append(e.out, '[')
		for i := range v.Len() {
			e.value(p.elem, v.Index(i))
			e.out = append(e.out, ',')
		}
		e.close(']')
	case reflect.Map:
		e.entries(p, v)
	case reflect.Struct:
		e.fields(p, v)
	default:
		e.fail("it has no form for a " + p.typ.String())
	}
}

// close ends a list whose every item was followed by a comma.
func (e *encoder) close(bracket byte) {
	if last := len(e.out) - 1; e.out[last] == ',' {
		e.out = e.out[:last]
	}
	e.out = append(e.out, bracket)
}

// integer takes the output with the digits already appended.
func (e *encoder) integer(out []byte, large bool) {
	start := len(e.out)
	e.out = out
	if large && e.quoteLarge {
		e.quoteFrom(start)
	}
}

func (e *encoder) quoteFrom(start int) {
	if start < len(e.out) && e.out[start] != '"' {
		e.out = append(slices.Insert(e.out, start, '"'), '"')
	}
}

func (e *encoder) float(x float64, bits int) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		e.fail("a number is not finite")
	}
	format := byte('f')
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		format = 'e'
	}
	e.out = strconv.AppendFloat(e.out, x, format, -1, bits)
}

func (e *encoder) fields(p *plan, v reflect.Value) {
	e.out = append(e.out, '{')
	for i := range p.fields {
		f := &p.fields[i]
		member, err := v.FieldByIndexErr(f.index)
		if err != nil || f.omitZero && isZero(f.plan, member) || f.omitEmpty && isEmpty(member) {
			continue
		}
		e.out = append(e.out, f.key...)
		start := len(e.out)
		if e.value(f.plan, member); f.quoted {
			e.quoteFrom(start)
		}
		e.out = append(e.out, ',')
	}
	e.close('}')
}

func isZero(p *plan, v reflect.Value) bool {
	if v.IsZero() || p.kind != reflect.Struct {
		return v.IsZero()
	}
	own, ok := reflect.TypeAssert[interface{ IsZero() bool }](v)
	return ok && own.IsZero()
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice, reflect.String:
		return v.Len() == 0
	case reflect.Struct:
		return false
	default:
		return v.IsZero()
	}
}

func (e *encoder) entries(p *plan, v reflect.Value) {
	type entry struct {
		key   string
		value reflect.Value
	}
	entries := make([]entry, 0, v.Len())
	for each := v.MapRange(); each.Next(); {
		entries = append(entries, entry{e.key(each.Key()), each.Value()})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	e.out = append(e.out, '{')
	for _, entry := range entries {
		e.out = append(appendString(e.out, entry.key), ':')
		e.value(p.elem, entry.value)
		e.out = append(e.out, ',')
	}
	e.close('}')
}

func (e *encoder) key(key reflect.Value) string {
	switch {
	case key.Kind() == reflect.String:
		return key.String()
	case key.CanInt():
		return strconv.FormatInt(key.Int(), 10)
	case key.CanUint():
		return strconv.FormatUint(key.Uint(), 10)
	}
	e.fail("a map's keys must be strings or integers")
	return ""
}

func (e *encoder) custom(p *plan, v reflect.Value) {
	switch p.writes {
	case asBase64:
		e.out = append(base64.StdEncoding.AppendEncode(append(e.out, '"'), v.Bytes()), '"')
	case asNumber:
		if v.Len() == 0 {
			e.raw([]byte("0"), nil)
		} else {
			e.raw([]byte(v.String()), nil)
		}
	case asJSON:
		e.raw(methods[json.Marshaler](v).MarshalJSON())
	case asText, plain:
		text, err := methods[encoding.TextMarshaler](v).MarshalText()
		e.raw(appendString(nil, string(text)), err)
	}
}

// raw adds JSON that a type wrote itself. It must be one value, or else it
// could add members to the object around it.
func (e *encoder) raw(data []byte, err error) {
	if err == nil {
		s := scanner{text: string(data)}
		s.skip()
		err = s.end()
	}
	if err != nil {
		e.fail(err.Error())
	}
	e.out = append(e.out, data...)
}

// methods returns a value as an interface that a pointer to it implements.
func methods[T any](v reflect.Value) T {
	if !v.CanAddr() {
		addressable := reflect.New(v.Type()).Elem()
		addressable.Set(v)
		v = addressable
	}
	implementation, _ := reflect.TypeAssert[T](v.Addr())
	return implementation
}
