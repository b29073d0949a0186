package rights_test

import (
	"slices"
	"strconv"
	"strings"
)

// rule is a row rule that the test can both spell and work out.
type rule struct {
	table string
	// form is a test of one column, spelled with @ for it, or one of the forms below.
	form, column string
	parts        []*rule
}

const (
	formAnd, formOr = " and ", " or "
	// formThrough tests the row that column refers to, and formExists those that refer to this one through it.
	formThrough, formExists = "through", "exists"
	// formLacking needs an attribute that nobody has.
	formLacking = "@ = $user.lacking"
)

// ruleTests are the tests that a rule may make of each column.
var ruleTests = map[string][]string{
	"owner": {"@ = $user.name", "@ != 'bob'"}, "amount": {"@ > 1", "@ = $user.level"}, "open": {"@", "not @"}, "name": {"@ like 'alpha%'"},
	sure: {"@ > 1", "@ = $user.level"}, "tags": {"contains(@, 'ann')"}, "stage": {"@ != 'won'"},
}

func (d *dice) rule(w *world, t *table, depth int) *rule {
	links := w.linksTo(t)
	switch {
	case depth > 0 && d.chance(25):
		return &rule{table: t.name, form: d.one(formAnd, formOr, formOr), parts: []*rule{d.rule(w, t, depth-1), d.rule(w, t, depth-1)}}
	case depth > 0 && len(links) > 0 && d.chance(15):
		l := pick(d, links)
		return &rule{t.name, formExists, l.name, []*rule{d.rule(w, l.from, depth-1)}}
	case d.chance(2):
		return &rule{table: t.name, form: formLacking, column: "id"}
	}
	return d.pathRule(w, t, depth)
}

func (d *dice) pathRule(w *world, t *table, depth int) *rule {
	for _, at := range d.Perm(len(t.columns)) {
		switch c := t.columns[at]; {
		case c.target != "" && depth > 0:
			return &rule{t.name, formThrough, c.name, []*rule{d.pathRule(w, w.table(c.target), depth-1)}}
		case ruleTests[c.name] != nil:
			return &rule{table: t.name, form: pick(d, ruleTests[c.name]), column: c.name}
		}
	}
	return &rule{table: t.name, form: "text(@) like '%1' or text(@) like '%2' or text(@) like '%5'", column: "id"}
}

func (r *rule) text(path string) string {
	switch r.form {
	case formAnd, formOr:
		return "(" + r.parts[0].text(path) + r.form + r.parts[1].text(path) + ")"
	case formThrough:
		return r.parts[0].text(path + r.column + ".")
	case formExists:
		return "exists(" + r.parts[0].table + " via " + r.column + " where " + r.parts[0].text("") + ")"
	}
	return "(" + strings.ReplaceAll(r.form, "@", path+r.column) + ")"
}

// all returns the rule and each rule inside it.
func (r *rule) all() []*rule {
	if r == nil {
		return nil
	}
	all := []*rule{r}
	for _, part := range r.parts {
		all = append(all, part.all()...)
	}
	return all
}

// uses reports whether the rule reads a column, or with none named, a table.
func (r *rule) uses(table, name string) bool {
	return slices.ContainsFunc(r.all(), func(part *rule) bool {
		of := part.table
		if part.form == formExists {
			of = part.parts[0].table
		}
		return of == table && (name == "" || part.column == name)
	})
}

// needsAttribute reports whether the rule admits nothing, for want of an attribute.
func (r *rule) needsAttribute(p *person) bool {
	return r.form == formLacking || p.Anonymous() && strings.Contains(r.form, "$user") ||
		slices.ContainsFunc(r.parts, func(part *rule) bool { return part.needsAttribute(p) })
}

// holds reports whether the rule is true of a row, which is nil where a reference leads nowhere.
func (r *rule) holds(w *world, p *person, of row) bool {
	v := of.get(r.column)
	if r.column == sure { // null and 0 pass the same tests
		v = of.get("amount")
	}
	switch r.form {
	case formAnd:
		return r.parts[0].holds(w, p, of) && r.parts[1].holds(w, p, of)
	case formOr:
		return r.parts[0].holds(w, p, of) || r.parts[1].holds(w, p, of)
	case formThrough:
		return r.parts[0].holds(w, p, w.table(r.parts[0].table).find(v))
	case formExists:
		return slices.ContainsFunc(w.table(r.parts[0].table).rows, func(child row) bool {
			return child.get(r.column) == of["id"] && r.parts[0].holds(w, p, child)
		})
	}
	return passes(r.form, v, p)
}

func passes(test, v string, p *person) bool {
	switch test {
	case "@ = $user.name":
		return v == strconv.Quote(p.User)
	case "@ != 'bob'":
		return v != `"bob"`
	case "contains(@, 'ann')":
		return strings.Contains(v, `"ann"`)
	case "@ != 'won'":
		return v != `"won"`
	case "@ > 1":
		n, _ := strconv.ParseInt(v, 10, 64)
		return n > 1
	case "@ = $user.level":
		return v == p.Attrs["level"]
	case "@":
		return v == "true"
	case "not @":
		return v == "false"
	case "@ like 'alpha%'":
		return strings.HasPrefix(v, `"alpha`)
	}
	digits := strings.Trim(v, `"`)
	return strings.ContainsAny(digits[len(digits)-1:], "125")
}
