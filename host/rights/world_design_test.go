package rights_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/model"
	"cellarer/host/store"
)

// designs are those of the plain columns that have one.
var designs = map[string]model.PropertyDesign{
	"tags":   {Type: model.TextType, List: true},
	"motto":  {Type: model.TextType, Multilingual: true},
	"body":   {Type: model.RichTextType},
	"stage":  {Type: model.ChoiceType, Choices: []model.Choice{{Value: "alpha", Label: model.Label{"en": "First"}}, {Value: "won"}}},
	"scan":   {Type: model.FileType},
	"serial": {Type: model.CounterType},
}

// The reference works out the formula `sure`, which rules may use. `calc` is any expression.
const sure, sureFormula, calc = "sure", "coalesce(amount, 0)", "calc"

func (c column) isList() bool { return c.items != "" || designs[c.name].List }

// addFormulas comes when all tables are there, and uses whatever an admin sees.
func (d *dice) addFormulas(w *world) {
	author := &asker{dice: d, person: boss, w: w, authoring: true}
	for _, t := range w.tables {
		if _, ok := t.column("amount"); ok && d.chance(50) {
			t.columns = append(t.columns, column{name: sure, formula: sureFormula})
		}
	}
	for _, t := range w.tables {
		if d.chance(70) {
			t.columns = append(t.columns, column{name: calc, formula: "substr(text(" + author.value(t, 2) + "), 1, 99)"})
		}
		if d.chance(40) {
			t.title = author.value(t, 1)
		}
	}
}

// formulasUse reports whether a formula or a title may depend on one of the names.
func (w *world) formulasUse(names ...string) bool {
	var all string
	for _, t := range w.tables {
		all += t.title + " "
		for _, c := range t.columns {
			all += c.formula + " "
		}
	}
	// A label is made of whichever columns look like a name.
	return strings.Contains(all, "label") || slices.ContainsFunc(names, func(name string) bool { return strings.Contains(all, name) })
}

func (w *world) design(t *table, c column) *model.PropertyDesign {
	d, designed := designs[c.name]
	switch {
	case c.formula != "":
		d = model.PropertyDesign{Type: model.FormulaType, Formula: c.formula}
	case c.items != "":
		d = model.PropertyDesign{Type: model.ReferenceType, List: true, References: c.items, OnDelete: c.onDelete}
	case !designed:
		return nil
	}
	d.Name, d.EntityType = c.name, t.name
	return &d
}

// native declares a column that has a design.
func (w *world) native(dialect store.Dialect, t *table, c column) string {
	key := &model.Property{Type: model.Type{Kind: model.Integer}}
	if c.items != "" && w.table(c.items).textKey {
		key.Type.Kind = model.Text
	}
	return w.design(t, c).Column(dialect, key).Native
}

func (w *world) designScript(t *table) (script string) {
	keep := func(kind, id string, body any) {
		script += fmt.Sprintf("INSERT INTO _cellarer_design (owner, kind, id, born, step, body) VALUES ('', '%s', '%s', 0, %d, %s);\n", kind, id, len(script), literal(encode(body)))
	}
	if t.title != "" {
		keep("entity_type", t.name, model.TypeDesign{Element: model.Element{Name: t.name}, Title: t.title})
	}
	for _, c := range t.columns {
		if d := w.design(t, c); d != nil {
			keep("property", d.ID(), d)
		}
	}
	if _, ok := t.column("scan"); ok {
		for _, r := range t.rows {
			var f struct{ ID string }
			if _ = json.Unmarshal([]byte(r.get("scan")), &f); f.ID != "" {
				script += attachmentScript(file{f.ID, t.name + ".scan", r["id"], "scan.txt"})
			}
		}
	}
	return script + "INSERT INTO " + model.CountersTable + " VALUES ('" + t.name + ".serial', 1000);\n"
}

func (d *dice) scan() string {
	return `{"id":"` + fileID(d.fresh()) + `","name":"scan.txt","size":2,"mime_type":"text/plain"}`
}

func (d *dice) items(target *table) string {
	var ids []string
	for _, at := range d.Perm(len(target.rows))[:1+d.IntN(min(3, len(target.rows)))] {
		ids = append(ids, target.rows[at]["id"])
	}
	return "[" + strings.Join(ids, ",") + "]"
}

func itemsOf(list string) []string {
	if list == null {
		return nil
	}
	return strings.Split(strings.Trim(list, "[]{}"), ",")
}

// listsOf returns the lists of references that lead to a table.
func (w *world) listsOf(t *table) (lists []link) {
	for _, from := range w.tables {
		for _, c := range from.columns {
			if c.items == t.name {
				lists = append(lists, link{from, c})
			}
		}
	}
	return lists
}

// spellDesigned reads a list or an object as either engine spells it. An uploaded file's id is random.
func (w *world) spellDesigned(c column, text string) string {
	if !c.isList() {
		var compact bytes.Buffer
		_ = json.Compact(&compact, []byte(text))
		return randomID.ReplaceAllString(compact.String(), "random")
	}
	items := itemsOf(text)
	for i, item := range items {
		if c.items == "" || w.table(c.items).textKey {
			items[i] = strconv.Quote(strings.Trim(item, `"`))
		}
	}
	return "[" + strings.Join(items, ",") + "]"
}
