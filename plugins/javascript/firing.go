package main

import (
	"reflect"
	"slices"

	"github.com/dop251/goja"
)

// decodeFiring decodes what a database's script is run with. Its members
// `entity` and `old` become records, and `changes` says whether the first may be changed.
func decodeFiring(vm *goja.Runtime, text string) goja.Value {
	d, firing := &decoder{vm: vm, text: text}, vm.NewObject()
	entity := &record{vm: vm}
	d.members(func(name string) {
		switch {
		case name == "changes":
			entity.writable = d.skip() == "true"
		case name == "entity":
			must(firing, firing.Set(name, entity.read(d)))
		case name == "old" && d.peek() == '{':
			must(firing, firing.Set(name, (&record{vm: vm}).read(d)))
		default:
			must(firing, firing.Set(name, d.value()))
		}
	})
	return firing
}

// record is an entity as an object. A value is decoded when it is first used,
// so a script pays only for the properties that it looks at.
type record struct {
	vm       *goja.Runtime
	writable bool
	fields   []field
}

type field struct {
	name string
	// stored is JSON, and empty for a field that the script has added.
	stored string
	value  goja.Value
	// touched says that the value has been assigned, or handed out as an object, which may be changed in place.
	touched bool
}

func (r *record) read(d *decoder) goja.Value {
	r.fields = make([]field, 0, 16)
	d.members(func(name string) { r.fields = append(r.fields, field{name: name, stored: d.skip()}) })
	return r.vm.NewDynamicObject(r)
}

func (r *record) find(name string) *field {
	if at := slices.IndexFunc(r.fields, func(f field) bool { return f.name == name }); at >= 0 {
		return &r.fields[at]
	}
	return nil
}

// Get implements [goja.DynamicObject].
func (r *record) Get(name string) goja.Value {
	f := r.find(name)
	if f == nil {
		return nil
	}
	if f.value == nil {
		f.value, f.touched = decode(r.vm, f.stored), f.stored[0] == '{' || f.stored[0] == '['
	}
	return f.value
}

// Set implements [goja.DynamicObject].
func (r *record) Set(name string, value goja.Value) bool {
	if !r.writable {
		panic(r.vm.NewTypeError("`%s` cannot be changed here: a script changes `entity` before a save, while a form opens, or for a button", name))
	}
	if goja.IsUndefined(value) {
		value = goja.Null()
	}
	if f := r.find(name); f != nil {
		f.value, f.touched = value, true
	} else {
		r.fields = append(r.fields, field{name: name, value: value, touched: true})
	}
	return true
}

// Has implements [goja.DynamicObject].
func (r *record) Has(name string) bool { return r.find(name) != nil }

// Delete implements [goja.DynamicObject]. It empties the property.
func (r *record) Delete(name string) bool { return !r.Has(name) || r.Set(name, goja.Null()) }

// Keys implements [goja.DynamicObject].
func (r *record) Keys() []string {
	names := make([]string, len(r.fields))
	for i, f := range r.fields {
		names[i] = f.name
	}
	return names
}

// changesOf returns an object of the values that differ from the stored ones, or
// undefined. All the others keep their stored value, however JavaScript holds it.
func changesOf(entity goja.Value) goja.Value {
	r, _ := entity.Export().(*record)
	var changes *goja.Object
	for _, f := range r.fields {
		if !r.writable || !f.touched || f.stored != "" && equal(f.value, decode(r.vm, f.stored)) {
			continue
		}
		if changes == nil {
			changes = r.vm.CreateObject(nil)
		}
		must(changes, changes.Set(f.name, f.value))
	}
	if changes == nil {
		return goja.Undefined()
	}
	return changes
}

func equal(a, b goja.Value) bool {
	if _, isObject := b.(*goja.Object); isObject {
		return reflect.DeepEqual(a.Export(), b.Export())
	}
	return a.StrictEquals(b)
}
