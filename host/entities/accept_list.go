package entities

import (
	"strings"

	"cellarer/host/exactjson"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// MaxListItems bounds a list that the design declares.
const MaxListItems = 1000

// itemsIn also takes a list that is given as its JSON text.
func itemsIn(given any) (items []any, ok bool) {
	if text, isText := given.(string); isText {
		ok = exactjson.Decode([]byte(text), &items) == nil
		return items, ok
	}
	items, ok = given.([]any)
	return items, ok
}

func (a acceptor) list(given any) (value.Value, *abi.Error) {
	items, ok := itemsIn(given)
	switch declared := a.Design.List; {
	case !ok:
		return a.refuse(`write it as in ["a", "b"]`, "takes a list")
	case declared && len(items) > MaxListItems:
		return value.Value{}, abi.Errorf(abi.CodeLimit, "`%s` holds %d items at most", a.Name, MaxListItems).WithHint("keep more in a child entity type")
	case declared && len(items) == 0 && (!a.Required || a.Design.Required):
		return value.Value{}, nil
	}
	single := *a.Property
	single.Type.List, single.Native = false, strings.TrimSuffix(a.Native, "[]")
	if a.Design.List && a.Type.Kind == model.Integer && single.Native == "JSON" {
		single.Native = "INTEGER"
	}
	values, seen := make([]value.Value, len(items)), map[value.Value]bool{}
	for i, item := range items {
		v, err := acceptor{Property: &single, dialect: a.dialect}.accept(item)
		switch {
		case err != nil:
			return v, err
		case a.Design.List && v.IsNull():
			return a.refuse("leave it out", "cannot have null among its items")
		case seen[v] && (a.Design.Type == model.ReferenceType || a.Design.Type == model.ChoiceType):
			return a.refuse("give each once", "has '%.40s' twice", v)
		}
		values[i], seen[v] = v, true
	}
	list, err := expr.SpellList(a.dialect, values)
	if err != nil {
		return a.refuse("", "cannot hold this list")
	}
	return list, nil
}
