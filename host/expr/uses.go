package expr

import (
	"slices"

	"cellarer/host/model"
)

// witness is a sight that sees all, and notes what is looked at.
type witness struct {
	Everything

	types      []*model.EntityType
	properties []*model.Property
}

func (w *witness) Rows(t *model.EntityType) Guard {
	if !slices.Contains(w.types, t) {
		w.types = append(w.types, t)
	}
	return nil
}

// use notes a property whose value an expression reads.
func (r *Row) use(p *model.Property) {
	if w, ok := r.Sight.(*witness); ok && !slices.Contains(w.properties, p) {
		w.properties = append(w.properties, p)
	}
}

// Uses returns the properties that an expression on a type reads, and the other
// types that it looks at. It does not look into the formulas among them.
func Uses(m *model.Model, t *model.EntityType, source string) ([]*model.Property, []*model.EntityType) {
	w := &witness{}
	q := NewQuery(m, Context{})
	e := q.Parse(ParseSort, "the expression", source)
	q.context.Params = map[string]any{}
	e.root.nullParams(q.context.Params)
	if row := q.From(w, t); e.root.aggregates() {
		row.Group().Measure(e)
	} else {
		row.Value(e)
	}
	return w.properties, w.types
}

func (n *node) nullParams(params map[string]any) {
	if n.kind == nodeParam {
		params[n.text] = nil
	}
	for _, arg := range n.args {
		arg.nullParams(params)
	}
}

// aggregates reports whether the node is about a group of its row's entities.
func (n *node) aggregates() bool {
	return n.kind == nodeCall && isAggregate(n.text) || n.kind != nodeFrom && slices.ContainsFunc(n.args, (*node).aggregates)
}
