package expr

import (
	"fmt"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// The limits of a formula, with the formulas that it uses written out.
const (
	// MaxFormulas bounds those of one entity type.
	MaxFormulas        = 100
	maxFormulaSQL      = 32 << 10
	maxFormulaValues   = 250
	maxFormulaProducts = 50
)

// CheckDesign works out the types of a model's formulas, before the model is
// used. Formulas and titles that cannot be compiled are added to its misfits.
func CheckDesign(m *model.Model) {
	c := &checker{model: m, depths: map[*model.Property]int{}}
	for _, t := range m.Types {
		for i, p := range t.Formulas {
			if i >= MaxFormulas {
				p.Broken = fmt.Sprintf("a type has %d formulas at most", MaxFormulas)
			}
		}
	}
	for _, t := range m.Types {
		for _, p := range t.Formulas {
			if c.check(p); p.Broken != "" {
				m.Misfits = append(m.Misfits, model.Misfit{Kind: "property", ID: p.Design.ID(), Problem: p.Broken})
			}
		}
		if t.Title == nil {
			continue
		}
		if c.check(t.Title); t.Title.Broken != "" {
			m.Misfits = append(m.Misfits, model.Misfit{Kind: "entity_type", ID: t.Name, Problem: "its title: " + t.Title.Broken})
		}
	}
}

// checker checks each formula once, and before any that uses it.
type checker struct {
	model *model.Model
	// open are the formulas being checked, each of which uses the next.
	open []*model.Property
	// depths has the nesting of those that are done.
	depths map[*model.Property]int
}

func (c *checker) check(p *model.Property) {
	if _, done := c.depths[p]; done || p.Broken != "" {
		return
	}
	c.open = append(c.open, p)
	defer func() { c.open = c.open[:len(c.open)-1] }()
	q := NewQuery(c.model, Context{})
	q.checker = c
	e := q.parsed(p)
	if e.root.has(nodeParam, nodeUser) {
		q.invalid("it is the same for everyone who sees its inputs", "a formula cannot use $user or a parameter")
	}
	t := q.within(e, func() Term { return scope{row: q.From(Everything{}, p.Owner)}.compile(e.root) })
	t = q.result(t, p.Design.Scale)
	c.depths[p], p.Type = e.root.depth+1+q.formulaDepth, t.Type
	if c.depths[p] > MaxDepth || len(t.sql) > maxFormulaSQL || len(q.args) > maxFormulaValues || q.products > maxFormulaProducts {
		q.Fail(abi.Errorf(abi.CodeLimit, "it is too large, with the formulas that it uses written out").WithHint("store a part of it with a script"))
	}
	if q.err != nil {
		p.Broken = strings.TrimSuffix(q.err.Message+"; "+q.err.Hint, "; ")
	}
}

// admit checks a formula that the one being checked uses, and reports whether it can be compiled.
func (c *checker) admit(q *Query, p *model.Property) bool {
	if at := slices.Index(c.open, p); at >= 0 {
		q.invalid("", "formulas cannot use one another in a circle: %s → %s", strings.Join(model.Names(c.open[at:]), " → "), p.Name)
		return false
	}
	if len(c.open) > MaxDepth {
		q.tooLarge("formulas use one another more than %d deep", MaxDepth)
		return false
	}
	if c.check(p); p.Broken != "" {
		q.invalid("", "it uses `%s` on %s: %.300s", p.Name, p.Owner.Name, p.Broken)
		return false
	}
	q.formulaDepth = max(q.formulaDepth, c.depths[p])
	return true
}

func (n *node) has(kinds ...nodeKind) bool {
	return slices.Contains(kinds, n.kind) || slices.ContainsFunc(n.args, func(arg *node) bool { return arg.has(kinds...) })
}
