package expr

import (
	"slices"
	"strings"

	"cellarer/host/model"
)

// Seek is how a statement looks for the entities of one type, as far as an index could serve it.
type Seek struct {
	Type *model.EntityType
	// Equal are compared with given values. Ordered, if it is set, is bounded or sorted by.
	Equal   []*model.Property
	Ordered *model.Property
}

// Seeks returns what a filter and the first item of a sort look for. Either may be nil.
func (r *Row) Seeks(filter, sort *Expression) []*Seek {
	var s seeking
	if filter != nil {
		s.condition(r, filter.root)
	}
	if sort != nil && sort.root.kind == nodePath {
		row, p := s.sought(r, sort.root)
		if row == r && r.Query.inOrder(r.Term(p)) == r.Alias+"."+p.Column && (p.Required || !sort.Descending || !r.Query.postgres) {
			s.order(r, p)
		}
	}
	return s.all
}

// seeking gathers the seeks of conditions that must all hold.
type seeking struct {
	all   []*Seek
	ofRow map[*Row]*Seek
}

func (s *seeking) of(row *Row) *Seek {
	if s.ofRow[row] == nil {
		if s.ofRow == nil {
			s.ofRow = map[*Row]*Seek{}
		}
		s.ofRow[row] = &Seek{Type: row.Type}
		s.all = append(s.all, s.ofRow[row])
	}
	return s.ofRow[row]
}

func (s *seeking) order(row *Row, p *model.Property) {
	if seek := s.of(row); seek.Ordered == nil && !slices.Contains(seek.Equal, p) {
		seek.Ordered = p
	}
}

func (s *seeking) condition(r *Row, n *node) {
	switch {
	case n.kind == nodeExists:
		if t, err := r.Schema.Type(strings.Join(n.path, ".")); err == nil {
			s.condition(r.Query.From(r.Sight, t), n.args[0])
		}
	case n.kind != nodeOperator:
	case n.text == "and":
		for _, arg := range n.args {
			s.condition(r, arg)
		}
	case n.text == "or":
		for _, arg := range n.args {
			var alone seeking
			alone.condition(r, arg)
			s.all = append(s.all, alone.all...)
		}
	case slices.Contains([]string{"=", "in", "<", "<=", ">", ">=", "between"}, n.text):
		s.comparison(r, n)
	}
}

func (s *seeking) comparison(r *Row, n *node) {
	varying := slices.DeleteFunc(slices.Clone(n.args), (*node).isGiven)
	if len(varying) != 1 {
		return
	}
	subject, equal := varying[0], n.text == "=" || n.text == "in"
	if subject.kind == nodeCall && len(subject.args) == 1 && slices.Contains([]string{"year", "month", "day"}, strings.ToLower(subject.text)) {
		subject, equal = subject.args[0], false
	}
	switch row, p := s.sought(r, subject); {
	case row == nil:
	case !equal || p.Type.Kind.IsTime(): // a day is a range of times
		s.order(row, p)
	case !slices.Contains(s.of(row).Equal, p):
		s.of(row).Equal = append(s.of(row).Equal, p)
	}
}

// sought returns the property that a node names, if an index on it could tell its entities apart.
func (*seeking) sought(r *Row, n *node) (*Row, *model.Property) {
	if n.kind != nodePath {
		return nil, nil
	}
	row, p, keys, err := r.resolve(n)
	if err != nil || p == nil || len(keys) > 0 || p.Type.List || !row.Shows(p) || !row.Term(p).bare ||
		slices.Contains([]model.Kind{model.Boolean, model.JSON, model.Binary}, p.Type.Kind) {
		return nil, nil
	}
	return row, p
}

// isGiven reports whether a node has the same value on every row.
func (n *node) isGiven() bool {
	return n.kind != nodePath && n.kind != nodeExists && n.kind != nodeFrom && !slices.ContainsFunc(n.args, func(arg *node) bool { return !arg.isGiven() })
}
