package expr

import (
	"strconv"
	"strings"

	"cellarer/host/model"
)

// LabelName is the name under which every entity has its label.
const LabelName = "_label"

// MaxItemLabels is how many items of a list of references [Row.ItemLabels] names.
const MaxItemLabels = 100

// HasCaption reports whether the entities of a type have more to name them by than their ids.
func (s Schema) HasCaption(t *model.EntityType) bool {
	return t.Title != nil && t.Title.Broken == "" || len(t.Caption(s.Shows)) > 0
}

// Caption returns the text that names the entity to people, of 200 characters
// at most: its title or, where that is null, the properties that look like a name.
func (r *Row) Caption() Term {
	q, title := r.Query, r.Type.Title
	var parts []string
	for _, p := range r.Type.Caption(r.Shows) {
		parts = append(parts, "coalesce("+q.asText(r.Term(p)).sql+", '')")
	}
	sql := join(parts, " || ' ' || ", "''")
	if title != nil && (title.Broken == "" || q.checker != nil) {
		sql = "coalesce(" + q.inOrder(q.as(r.formula(title, nil), model.Text)) + ", " + sql + ")"
	}
	return Term{Type: textType, sql: "substr(trim(" + sql + "), 1, 200)"}
}

// CaptionOf returns SQL for the caption of the entity that a reference leads to, or null if the
// caller may read none. For a single row, PostgreSQL runs a subquery in half the time of a join.
func (r *Row) CaptionOf(reference *model.Reference) string {
	target := r.Query.From(r.Sight, reference.To)
	caption, where := target.Caption().sql, All(link(reference, r, target), target.Readable())
	return "(SELECT " + caption + " FROM " + target.Tables() + " WHERE " + where + " LIMIT 1)"
}

// Label returns the entity's caption, or else its id. It is null where a reference has led to no entity.
func (r *Row) Label() Term {
	sql := "coalesce(nullif(" + r.Caption().sql + ", ''), " + r.IDText() + ")"
	if r.present != "" {
		sql = "CASE WHEN " + r.present + " THEN " + sql + " END"
	}
	return Term{Type: textType, sql: sql}
}

// label compiles label(), which may be given a path, and then a language.
func (s scope) label(n *node) Term {
	q, args := s.row.Query, n.args
	if len(args) > 0 && args[len(args)-1].isLiteral() {
		defer func(outer string) { q.language = outer }(q.language)
		q.language, args = q.languageOf(s.compile(args[len(args)-1])), args[:len(args)-1]
	}
	switch q.at = n.at; {
	case len(args) > 1 || n.marked || len(args) == 1 && args[0].kind != nodePath:
		return q.invalid("write it as label(), label(customer) or label(stage, 'cs')", "wrong arguments for `label`")
	case s.groups != nil:
		return q.invalid("put it in group_by, or inside min or max", "this has a value for each entity, not for each group")
	case len(args) == 0:
		s.row.reads++
		return s.row.Label()
	}
	row, p, keys, err := s.row.resolve(args[0])
	switch {
	case err != nil:
		return q.Fail(err)
	case p == nil:
		return row.Label()
	case len(keys) > 0:
		return s.compile(args[0])
	}
	return row.labelOf(p)
}

// labelOf returns what people are shown for a property's value.
func (r *Row) labelOf(p *model.Property) Term {
	q, t := r.Query, r.Term(p)
	switch {
	case q.err != nil:
		return nullTerm
	case r.Follows(p.Reference):
		return r.Follow(p.Reference).Label()
	case r.FollowsItems(p):
		all := q.itemsOf(t)
		return Term{Type: textType, sql: q.joined(all, r.itemLabel(p, all))}
	case p.Design.Choices != nil && p.Type.List:
		all := q.itemsOf(t)
		return Term{Type: textType, sql: q.joined(all, q.choiceLabel(p, all.item))}
	case p.Design.Choices != nil:
		return Term{Type: textType, sql: q.choiceLabel(p, t)}
	case p.Design.Type == model.FileType:
		return q.member(t, []string{"name"})
	}
	return Term{Type: textType, sql: q.as(t, model.Text).sql}
}

func (q *Query) choiceLabel(p *model.Property, choice Term) string {
	var branches strings.Builder
	for _, c := range p.Design.Choices {
		if label := c.Label.In(q.language, c.Value); label != c.Value {
			branches.WriteString(" WHEN " + q.Text(c.Value) + " THEN " + q.Text(label))
		}
	}
	if branches.Len() == 0 {
		return choice.sql
	}
	return "CASE " + choice.sql + branches.String() + " ELSE " + choice.sql + " END"
}

// itemLabel is the label of the entity that an item leads to, if the caller may read it.
func (r *Row) itemLabel(p *model.Property, all items) string {
	target := r.Query.From(r.Sight, p.Items)
	label, where := target.Label().sql, All(target.comparableKey()+" = "+all.item.stored, target.Readable())
	return "(SELECT " + label + " FROM " + target.Tables() + " WHERE " + where + ")"
}

// ItemLabels returns SQL for a JSON array with the labels of the first items of a list of references.
func (r *Row) ItemLabels(p *model.Property) string {
	q := r.Query
	all := q.itemsOf(r.Term(p))
	return "(SELECT " + q.Pick("json_group_array(", "json_agg(") + r.itemLabel(p, all) + " ORDER BY " + all.position + q.Pick(")", ")::text") +
		" FROM " + all.from + " WHERE " + all.position + q.Pick(" < ", " <= ") + strconv.Itoa(MaxItemLabels) + ")"
}
