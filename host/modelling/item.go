package modelling

import (
	"encoding/json"
	"slices"
	"strings"

	"cellarer/host/exactjson"
	"cellarer/host/model"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// MaxItems bounds one call.
const MaxItems = 25_000

type op string

const (
	opCreate op = "create"
	opUpdate op = "update"
	opDelete op = "delete"
)

var kinds = []model.PartKind{
	model.AppGroupKind, model.AppKind, model.CategoryKind, model.TypeKind, model.PropertyKind, model.IndexKind, model.FormKind,
	model.ViewPageKind, model.ControlKind, model.QueryKind, model.ScriptKind, model.UserGroupKind, model.RightsGroupKind,
}

// item is an [abi.Item] at work.
type item struct {
	op   op
	kind model.PartKind
	// given is the id as the caller wrote it, and id the real one once it is known.
	given, id string
	set       map[string]json.RawMessage
	// index is the place in the op's array, and order that in the whole call.
	index, order int
	// stale says that it deletes what was said of a table or a column that is gone.
	stale bool
}

func (it *item) key() model.PartKey { return model.PartKey{Kind: it.kind, ID: it.id} }

func (it *item) changesSchema() bool {
	return !it.stale && (it.kind == model.TypeKind || it.kind == model.PropertyKind || it.kind == model.IndexKind)
}

// text returns a setting that is a string, or else nothing.
func (it *item) text(key string) (text string) {
	_ = json.Unmarshal(it.set[key], &text) // merging reports a wrong type
	return text
}

func isTemporary(id string) bool { return strings.HasPrefix(id, "$") }

// parseItems reads the first items of a call, in the order in which they run.
func parseItems(args *abi.WriteModel, count int) ([]*item, error) {
	items := make([]*item, 0, count)
	for i, list := range [][]abi.Item{args.Create, args.Update, args.Delete} {
		for index, given := range list[:min(len(list), count-len(items))] {
			it := &item{op: []op{opCreate, opUpdate, opDelete}[i], kind: model.PartKind(given.Kind), given: given.ID, index: index, order: len(items)}
			if err := it.parse(given.Set); err != nil {
				return nil, it.fail(err)
			}
			items = append(items, it)
		}
	}
	return items, nil
}

func (it *item) parse(set json.RawMessage) error {
	if !slices.Contains(kinds, it.kind) {
		unknown := it.kind
		it.kind = "item"
		return noKind(string(unknown))
	}
	if len(set) > 0 && json.Unmarshal(set, &it.set) != nil {
		return invalid("", "`set` must be an object")
	}
	switch name := it.set["name"]; {
	case name != nil && json.Unmarshal(name, new(string)) != nil:
		return invalid("", "`name` must be a string")
	case it.kind == model.TypeKind && it.set["properties"] != nil, it.set["controls"] != nil:
		return invalid("make each property and control an item of its own, which names this one", "items cannot be nested")
	case it.op != opCreate && it.given == "":
		return invalid("get_model gives the ids; a property's is type.name", "the `id` is missing")
	case it.op == opUpdate && len(it.set) == 0:
		return invalid("put what is to change in `set`", "there is nothing to update")
	case it.op == opDelete && len(it.set) > 0:
		return invalid("to clear a setting, update it to null", "a deletion takes no `set`")
	case it.set == nil:
		it.set = map[string]json.RawMessage{}
	}
	return nil
}

func noKind(kind string) *abi.Error {
	return oneOf(invalid("", "no kind `%.200s`", kind), kind, kinds)
}

// oneOf gives an error the hint that lists what would be right, the nearest first.
func oneOf[Word ~string](err *abi.Error, given string, allowed []Word) *abi.Error {
	words := make([]string, len(allowed))
	for i, word := range allowed {
		words[i] = string(word)
	}
	if meant, ok := suggest.Closest(given, words); ok {
		return err.WithHint("did you mean `%s`? There are %s", meant, strings.Join(words, ", "))
	}
	return err.WithHint("there are %s", strings.Join(words, ", "))
}

func itemOf(kind model.PartKind, id string, set any) abi.Item {
	return abi.Item{Kind: string(kind), ID: id, Set: exactjson.Encode(set)}
}
