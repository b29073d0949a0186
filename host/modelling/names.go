package modelling

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"cellarer/host/exactjson"
	"cellarer/host/model"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// validName suits a URL's path. It begins with no `_`, which Cellarer's own
// controls do. Names of types and properties are the source's, and freer.
func validName(name string) bool {
	return namePattern.MatchString(name) && utf8.RuneCountInString(name) <= 128
}

// namePattern leaves the length out: counting such letters takes megabytes to compile.
var namePattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN _-]*$`)

// nameAll gives each new element its real id. Those whose ids hold another's come after it.
func (w *work) nameAll() error {
	w.temporary = map[string]*item{}
	for _, it := range w.items {
		if it.op != opCreate || !isTemporary(it.given) {
			continue
		}
		if first := w.temporary[it.given]; first != nil {
			return it.fail(invalid("give each new item its own", "the temporary id is also that of create[%d]", first.index))
		}
		w.temporary[it.given] = it
	}
	rounds := map[model.PartKind]int{model.PropertyKind: 1, model.CategoryKind: 1, model.ScriptKind: 2, model.ControlKind: 2, model.IndexKind: -1}
	for round := range 3 {
		for _, it := range w.items {
			if it.op == opCreate && rounds[it.kind] == round {
				if err := w.name(it); err != nil {
					return it.fail(err)
				}
			}
		}
		if round == 0 {
			w.addDefaultForms()
		}
	}
	return nil
}

func (w *work) name(it *item) (err error) {
	name := it.text("name")
	if name == "" && !isTemporary(it.given) {
		name = it.given
	}
	switch it.kind {
	case model.PropertyKind:
		name, err = w.nameProperty(it, name)
	case model.ControlKind:
		stem := cmp.Or(it.text("type"), "control")
		if stem == string(model.FieldControl) {
			stem = cmp.Or(w.shortName(it.text("property")), stem)
		}
		name, err = w.nameWithin(it, name, stem, "form", "view_page")
	case model.ScriptKind:
		name, err = w.nameWithin(it, name, cmp.Or(it.text("event"), "button"), "entity_type", "form")
	case model.CategoryKind:
		name, err = w.nameWithin(it, cmp.Or(name, nameFromLabel(it)), "category", "app")
	default:
		name = cmp.Or(name, nameFromLabel(it))
		it.id = name
	}
	switch {
	case err != nil:
		return err
	case name == "":
		return invalid(`add one to set, such as "name": "sales_order"`, "it has no `name`")
	case !isTemporary(it.given) && it.given != "" && it.given != it.id && it.given != name:
		return invalid("a temporary id starts with $", "its id would be `%.200s`, not `%.200s`", it.id, it.given)
	case !it.changesSchema() && !isGroup(it.kind) && !validName(name):
		return invalid("use up to 128 letters, digits, _ and -; people see the `label`", "`%.200s` cannot be a name", name)
	}
	if taken, ok := w.known.find(it.key()); ok {
		return abi.Errorf(abi.CodeConflict, "%s `%s` exists already", it.kind, taken).WithHint("choose another name, or change that one under `update`")
	}
	it.set["name"] = exactjson.Encode(name)
	w.known.add(it.key())
	return nil
}

func (w *work) nameProperty(it *item, name string) (string, error) {
	owner := it.text("entity_type")
	if before, after, dotted := strings.Cut(it.given, "."); owner == "" && dotted && !isTemporary(it.given) {
		owner, name = before, cmp.Or(it.text("name"), after)
	}
	if owner == "" {
		return "", invalid("add to set the type's name or temporary id", "it has no `entity_type`")
	}
	owner, err := w.resolve(model.TypeKind, owner)
	if err != nil {
		return "", err
	}
	if it.text("name") == "" {
		name = cmp.Or(strings.TrimPrefix(name, owner+"."), nameFromLabel(it))
	}
	it.set["entity_type"], it.id = exactjson.Encode(owner), owner+"."+name
	return name, nil
}

// nameWithin names an element that lies in another. Names are unique in the
// whole database, so one that is taken elsewhere gets its holder's before it.
func (w *work) nameWithin(it *item, name, otherwise string, holderKeys ...string) (string, error) {
	var holder model.PartKey
	for _, key := range holderKeys {
		if given := it.text(key); given != "" && holder.ID == "" {
			id, err := w.resolve(referenceKinds[key], given)
			if err != nil {
				return "", err
			}
			holder = model.PartKey{Kind: referenceKinds[key], ID: id}
		}
	}
	it.id = name
	taken, ok := w.known.find(it.key())
	if name == "" || ok && isTemporary(it.given) && w.holderOf(model.PartKey{Kind: it.kind, ID: taken}) != holder {
		stem := slug(holder.ID + " " + cmp.Or(name, otherwise))
		for it.id = stem; w.known.has(it.key()); it.id = stem + "_" + strconv.Itoa(w.repeats[stem]+1) {
			w.repeats[stem]++
		}
	}
	w.holders[it.key()] = holder
	return it.id, nil
}

func (w *work) holderOf(key model.PartKey) model.PartKey {
	switch part := w.design.Get(key).(type) {
	case *model.Control:
		return screenOf(part)
	case *model.Script:
		return model.PartKey{Kind: model.TypeKind, ID: part.EntityType}
	case *model.Category:
		return model.PartKey{Kind: model.AppKind, ID: part.App}
	}
	return w.holders[key]
}

func screenOf(c *model.Control) model.PartKey {
	if c.Form != "" {
		return model.PartKey{Kind: model.FormKind, ID: c.Form}
	}
	return model.PartKey{Kind: model.ViewPageKind, ID: c.ViewPage}
}

// shortName returns the name of a property that may be given by its temporary id.
func (w *work) shortName(property string) string {
	if it := w.temporary[property]; it != nil {
		return it.text("name")
	}
	return property
}

func nameFromLabel(it *item) string {
	var label model.Label
	_ = json.Unmarshal(it.set["label"], &label) // merging reports a wrong type
	return slug(label.In(model.DefaultLanguage, ""))
}

func slug(text string) string {
	name := []rune(strings.Join(value.Words(text), "_"))
	return string(name[:min(len(name), 100)])
}
