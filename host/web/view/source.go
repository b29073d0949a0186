package view

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/entities"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

const (
	// longestText is how much of a text a cell or a card reads.
	longestText = 200
	// titleKey is the member of a row that holds its entity's title.
	titleKey = "_title"
)

// source is a selection on its way to the gate, narrowed by what the visitor has chosen.
type source struct {
	*screen.Visit
	model.Selection

	entityType *apps.Type
	params     map[string]any
	words      string
}

func newSource(v *screen.Visit, t *apps.Type, selection model.Selection) *source {
	return &source{Visit: v, Selection: selection, entityType: t, params: map[string]any{}}
}

// fork returns a copy that can be narrowed further by itself.
func (s *source) fork() *source {
	forked := *s
	forked.params = maps.Clone(s.params)
	return &forked
}

// bind returns the name of a new parameter. It is the only way from a visitor's text into an expression.
func (s *source) bind(value any) string {
	for n := len(s.params); ; n++ {
		name := "_p" + strconv.Itoa(n)
		if _, taken := s.params[name]; !taken {
			s.params[name] = value
			return ":" + name
		}
	}
}

func (s *source) where(condition string) { s.Filter = expr.Both(s.Filter, condition) }

func (s *source) limit(usual, most int) int {
	if s.Limit == nil {
		return usual
	}
	return min(max(*s.Limit, 1), most)
}

func (s *source) search() abi.Search {
	return abi.Search{Type: s.entityType.Name, Query: s.words, Filter: s.Filter, Params: s.params, Sort: s.Sort}
}

func (s *source) title() string { return "label('" + s.Lang + "')" }

// entities reads a page of entities with their titles, and reports whether there are more.
func (s *source) entities(columns []*column, skip, limit int) (rows []screen.Row, more bool, _ error) {
	search := s.search()
	search.Skip, search.Limit, search.Count = skip, &limit, new(false)
	for i, c := range columns {
		shown := c.in(s.Lang)
		// Under its own name, a cut text would be what a sort by that name means.
		if !c.named {
			c.key = "_" + strconv.Itoa(i)
			if p := c.property; c.direct && c.is(model.TextType) && !p.List && !p.Masked && (p.Length == 0 || p.Length > longestText) {
				shown = "substr(" + shown + ", 1, " + strconv.Itoa(longestText) + ")"
			}
		}
		search.Props = append(search.Props, shown+" as "+expr.Spell(c.key))
	}
	search.Props = append(search.Props, s.title()+" as "+titleKey)
	found, err := s.Search(search)
	if err != nil {
		return nil, false, err
	}
	return found.Entities, found.NextCursor != "", nil
}

// groups reads as many as limit groups, and reports whether there are more.
func (s *source) groups(keys, measures []*column, skip, limit int) (rows []screen.Row, more bool, _ error) {
	args := abi.Aggregate{
		Type: s.entityType.Name, Query: s.words, Filter: s.Filter, Params: s.params,
		GroupBy: items(s.Lang, keys...), Measures: items(s.Lang, measures...), Having: s.Having, Sort: s.Sort,
	}
	for more = true; more && len(rows) < limit; {
		var result struct {
			Rows     []screen.Row `json:"rows"`
			NextSkip int          `json:"next_skip"`
		}
		args.Skip, args.Limit = skip+len(rows), new(min(limit-len(rows), entities.MaxLimit))
		if err := s.Do("aggregate_entities", args, &result); err != nil {
			return nil, false, err
		}
		rows, more = append(rows, result.Rows...), result.NextSkip > 0
	}
	return rows, more, nil
}

// total works measures out for all the entities together.
func (s *source) total(measures ...*column) (screen.Row, error) {
	rows, _, err := s.unordered().groups(nil, measures, 0, 1)
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

// unordered returns the source without what only its own groups can be chosen and sorted by.
func (s *source) unordered() *source {
	forked := s.fork()
	forked.Sort, forked.Having = nil, ""
	return forked
}

// among keeps the entities whose key is that of one of the groups.
func (s *source) among(key *column, groups []screen.Row) {
	s.whereIn(key, distinct(key, groups)...)
}

func (s *source) whereIn(key *column, values ...any) {
	subject := key.in(s.Lang)
	// Another program may have stored what is not of the key's type, or no choice. It can be compared only as text.
	misfit := func(value any) bool {
		_, fits := s.stored(key).read(opIs, screen.Spell(value))
		return value != nil && !fits
	}
	if key.isList() || slices.ContainsFunc(values, misfit) {
		subject, values = "'' || "+subject, slices.Clone(values)
		for i, value := range values {
			values[i] = asText(value)
		}
	}
	s.where("(" + subject + ") in " + s.bind(values))
}

// asText returns what an expression makes of a value when it needs a text.
func asText(value any) any {
	var items []string
	for _, item := range screen.Items(value) {
		items = append(items, screen.Spell(item))
	}
	if items == nil {
		return nil
	}
	return strings.Join(items, ", ")
}
