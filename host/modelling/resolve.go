package modelling

import (
	"encoding/json"
	"maps"
	"slices"

	"cellarer/host/exactjson"
	"cellarer/host/model"
	"cellarer/host/suggest"
)

// referenceKinds has the settings that name another element.
var referenceKinds = map[string]model.PartKind{
	"app_group": model.AppGroupKind, "app": model.AppKind, "category": model.CategoryKind, "entity_type": model.TypeKind, "references": model.TypeKind,
	"form": model.FormKind, "view_page": model.ViewPageKind, "parent": model.ControlKind, "query": model.QueryKind, "script": model.ScriptKind,
}

// resolve returns the real id of an element that exists or that the call creates.
func (w *work) resolve(kind model.PartKind, given string) (string, error) {
	if !isTemporary(given) {
		return w.known.need(model.PartKey{Kind: kind, ID: given})
	}
	switch it := w.temporary[given]; {
	case it == nil:
		missing := invalid("it lasts for one call; afterwards use the real id, which `ids` gave", "no item in `create` has the temporary id `%.200s`", given)
		return "", suggest.For(missing, given, slices.Collect(maps.Keys(w.temporary)))
	case it.kind == model.TypeKind && kind == model.FormKind && model.Find[*model.Form](w.design, it.id) != nil: // its default form
		return it.id, nil
	case it.kind != kind:
		return "", invalid("", "`%s` is of the kind %s, but %s is needed", given, it.kind, kind)
	default:
		return it.id, nil
	}
}

// resolveAll replaces every id that an item holds with the real one, rightly spelt.
func (w *work) resolveAll(it *item) (err error) {
	if it.op != opCreate {
		it.id = it.given
		if it.stale = it.op == opDelete && !w.known.has(it.key()) && w.design.Get(it.key()) != nil; it.kind != model.IndexKind && !it.stale {
			if it.id, err = w.resolve(it.kind, it.given); err != nil {
				return err
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(it.set)) {
		if kind, refers := referenceKinds[key]; refers && it.text(key) != "" {
			id, err := w.resolve(kind, it.text(key))
			if err != nil {
				return within(key, err)
			}
			it.set[key] = exactjson.Encode(id)
		}
	}
	if given := it.text("property"); given != "" {
		name, err := w.propertyName(given)
		if err != nil {
			return within("property", err)
		}
		it.set["property"] = exactjson.Encode(name)
	}
	var names []string
	if json.Unmarshal(it.set["properties"], &names) == nil && names != nil {
		err = w.propertyNames(names)
		it.set["properties"] = exactjson.Encode(names)
	}
	return within("properties", err)
}

// propertyName takes a property's name or either of its ids.
func (w *work) propertyName(given string) (string, error) {
	if isTemporary(given) {
		_, err := w.resolve(model.PropertyKind, given)
		return w.shortName(given), err
	}
	if id, ok := w.known.find(model.PartKey{Kind: model.PropertyKind, ID: given}); ok {
		for at := range id {
			if id[at] == '.' && w.known.has(typeKey(id[:at])) {
				return id[at+1:], nil
			}
		}
	}
	return given, nil
}

func (w *work) propertyNames(names []string) (err error) {
	for i := range names {
		if names[i], err = w.propertyName(names[i]); err != nil {
			return err
		}
	}
	return nil
}
