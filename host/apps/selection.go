package apps

import (
	"cmp"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

// selecting resolves a control that shows a selection, or returns nil if the
// caller may not see it. A column or a sort item that they may not see is
// dropped. Without a part of its filter or its groups, a control would tell
// something else than its label says, so then it goes as a whole.
func (s *sight) selecting(c *model.Control, params []model.Parameter) *Control {
	resolved := s.control(c)
	resolved.Selection = c.Selection
	if c.Query != "" {
		query := first(s.design.Queries, func(q *model.Query) bool { return q.Name == c.Query })
		if query == nil {
			return nil
		}
		resolved.Query, resolved.Selection, resolved.Params = query.Name, Merged(query.Selection, c.Selection), slices.Clone(query.Params)
	}
	for _, param := range params {
		if !hasParam(resolved.Params, param.Name) && Mentions(&resolved.Selection, param.Name) {
			resolved.Params = append(resolved.Params, param)
		}
	}
	t := s.seen(resolved.EntityType)
	if t == nil || s.can(t)&rights.Read == 0 {
		return nil
	}
	if resolved.EntityType = t.Name; c.Property != "" {
		p := t.Property(c.Property, s.Shows)
		if p == nil {
			return nil
		}
		resolved.Property = p.Name
	}
	// Nothing is hidden from an admin, who had better see a fault than miss a control.
	if !s.seesAll && !s.narrow(t, &resolved.Selection, resolved.Params) {
		return nil
	}
	return resolved
}

// Merged returns a saved selection with what a control says besides.
func Merged(saved, own model.Selection) model.Selection {
	or := func(own, saved []string) []string {
		if len(own) > 0 {
			return own
		}
		return saved
	}
	return model.Selection{
		EntityType: saved.EntityType, Filter: expr.Both(saved.Filter, own.Filter), Having: cmp.Or(own.Having, saved.Having), Limit: cmp.Or(own.Limit, saved.Limit),
		Props: or(own.Props, saved.Props), GroupBy: or(own.GroupBy, saved.GroupBy), Measures: or(own.Measures, saved.Measures), Sort: or(own.Sort, saved.Sort),
	}
}

func hasParam(params []model.Parameter, name string) bool {
	return slices.ContainsFunc(params, func(p model.Parameter) bool { return p.Name == name })
}

// Mentions reports whether a selection may use a parameter.
func Mentions(sel *model.Selection, param string) bool {
	texts := slices.Concat([]string{sel.Filter, sel.Having}, sel.Props, sel.GroupBy, sel.Measures, sel.Sort)
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, ":"+param) })
}

// narrow drops the props and sort items that the caller cannot use, and reports whether they can use the rest.
func (s *sight) narrow(t *model.EntityType, sel *model.Selection, params []model.Parameter) bool {
	nulls := map[string]any{}
	for _, p := range params {
		nulls[p.Name] = nil
	}
	compiles := func(compile func(*expr.Row)) bool {
		row := s.from(t, nulls)
		compile(row)
		return row.Query.Err() == nil
	}
	hadProps := len(sel.Props) > 0
	sel.Props = slices.DeleteFunc(slices.Clone(sel.Props), func(item string) bool {
		return strings.TrimSpace(item) != "*" && !compiles(func(row *expr.Row) { row.Project(parse(row, expr.ParseNamed, item)) })
	})
	sel.Sort = slices.DeleteFunc(slices.Clone(sel.Sort), func(item string) bool {
		return !compiles(func(row *expr.Row) { compileSort(row, sel, item) })
	})
	return hadProps == (len(sel.Props) > 0) && compiles(func(row *expr.Row) {
		if sel.Filter != "" {
			row.Filter(parse(row, expr.Parse, sel.Filter))
		}
		if groups := compileGroups(row, sel); sel.Having != "" {
			groups.Having(parse(row, expr.Parse, sel.Having))
		}
	})
}

func compileGroups(row *expr.Row, sel *model.Selection) *expr.Groups {
	groups := row.Group()
	for _, item := range sel.GroupBy {
		groups.Key(parse(row, expr.ParseNamed, item))
	}
	for _, item := range sel.Measures {
		groups.Measure(parse(row, expr.ParseNamed, item))
	}
	return groups
}

func compileSort(row *expr.Row, sel *model.Selection, item string) {
	e := parse(row, expr.ParseSort, item)
	if _, numbered := e.Position(); numbered {
		return
	}
	if sel.Aggregates() {
		if groups := compileGroups(row, sel); len(sel.Measures) > 0 || !e.Calls("count") {
			groups.Measure(e)
		}
		return
	}
	for _, prop := range sel.Props {
		if named, err := expr.ParseNamed("props", prop); err == nil && e.Calls(named.Name) {
			e = named
		}
	}
	row.Value(e)
}

// parse also takes an item that begins with a property's very name, such as `Unit Price desc`.
func parse(row *expr.Row, as func(place, source string) (*expr.Expression, *abi.Error), item string) *expr.Expression {
	if name := strings.TrimSuffix(strings.TrimSuffix(item, " desc"), " asc"); row.Type.Property(name, row.Has) != nil {
		item = expr.Spell(name) + item[len(name):]
	}
	return row.Query.Parse(as, "selection", item)
}
