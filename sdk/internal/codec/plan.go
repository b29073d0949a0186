package codec

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// plan is what reflection tells about a type, worked out once.
type plan struct {
	typ  reflect.Type
	kind reflect.Kind
	// reads and writes say how a type that has methods for it is coded.
	reads, writes custom
	elem          *plan
	fields        []field
}

type custom uint8

const (
	plain custom = iota
	asJSON
	asText
	asNumber
	asBase64
)

type field struct {
	name   string
	key    string // the name in quotes, and a colon
	index  []int
	plan   *plan
	tag    reflect.StructTag
	tagged bool

	omitEmpty, omitZero, quoted bool
}

var (
	plansLock sync.Mutex
	plans     = map[reflect.Type]*plan{}
)

// Prepare works out the plan of a type now. A plan that is made during a call
// is lost with the rest of that call's memory.
func Prepare(t reflect.Type) { planOf(t) }

func planOf(t reflect.Type) *plan {
	plansLock.Lock()
	defer plansLock.Unlock()
	return build(t)
}

func build(t reflect.Type) *plan {
	if p, ok := plans[t]; ok {
		return p
	}
	p := &plan{typ: t, kind: t.Kind()}
	plans[t] = p
	p.findMethods()
	if p.reads != plain && p.writes != plain {
		return p
	}
	switch p.kind {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		p.elem = build(t.Elem())
	case reflect.Struct:
		p.fields = visible(collect(t, nil, nil))
	default:
	}
	return p
}

func (p *plan) findMethods() {
	switch {
	case p.typ == reflect.TypeFor[json.Number]():
		p.reads, p.writes = asNumber, asNumber
		return
	case p.kind == reflect.Slice && p.typ.Elem().Kind() == reflect.Uint8:
		p.reads, p.writes = asBase64, asBase64
	}
	if p.kind == reflect.Pointer || p.kind == reflect.Interface || p.typ.Name() == "" {
		return
	}
	pointer := reflect.PointerTo(p.typ)
	if pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) {
		p.reads = asJSON
	} else if pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		p.reads = asText
	}
	if pointer.Implements(reflect.TypeFor[json.Marshaler]()) {
		p.writes = asJSON
	} else if pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		p.writes = asText
	}
}

// collect lists a struct's fields, with those of the structs that it embeds.
func collect(t reflect.Type, index []int, outer []reflect.Type) []field {
	fields := make([]field, 0, t.NumField())
	for i := range t.NumField() {
		f := t.Field(i)
		tag := f.Tag.Get("json")
		name, options, _ := strings.Cut(tag, ",")
		path := append(slices.Clip(index), i)
		inner := f.Type
		if f.Anonymous && inner.Kind() == reflect.Pointer && f.IsExported() {
			inner = inner.Elem()
		}
		switch {
		case tag == "-":
		case f.Anonymous && name == "" && inner.Kind() == reflect.Struct:
			if !slices.Contains(outer, inner) {
				fields = append(fields, collect(inner, path, append(outer, t))...)
			}
		case f.IsExported():
			fields = append(fields, newField(&f, name, options, path))
		}
	}
	return fields
}

func newField(f *reflect.StructField, name, options string, index []int) field {
	made := field{name: name, index: index, plan: build(f.Type), tag: f.Tag, tagged: name != ""}
	if name == "" {
		made.name = f.Name
	}
	made.key = string(append(appendString(make([]byte, 0, 32), made.name), ':'))
	for option := range strings.SplitSeq(options, ",") {
		made.omitEmpty = made.omitEmpty || option == "omitempty"
		made.omitZero = made.omitZero || option == "omitzero"
		made.quoted = made.quoted || option == "string" && made.plan.kind <= reflect.Float64
	}
	return made
}

// visible drops the fields that another of the same name hides: one that lies
// less deep, or as deep and is no less explicit.
func visible(fields []field) []field {
	kept := make([]field, 0, len(fields))
	for i := range fields {
		f, hidden := &fields[i], false
		for j := range fields {
			other := &fields[j]
			if i != j && other.name == f.name {
				hidden = hidden || len(other.index) < len(f.index) || len(other.index) == len(f.index) && (other.tagged || !f.tagged)
			}
		}
		if !hidden {
			kept = append(kept, *f)
		}
	}
	return kept
}
