package model

import (
	"context"
	"slices"
	"strings"

	"cellarer/host/store"
	"cellarer/host/value"
)

// This file fills in what a schema leaves unsaid.

// inferReferences links properties such as user_id to the one type that their
// name points at, as frameworks that declare no foreign keys expect. Such a
// reference serves reading alone: the source does not hold writes to it.
func (m *Model) inferReferences() {
	named := map[string][]*EntityType{}
	for _, t := range m.Types {
		if len(t.Key) == 1 {
			name := squeeze(t.Name)
			named[name] = append(named[name], t)
		}
	}
	for _, t := range m.Types {
		for _, p := range t.Properties {
			stem, isID := strings.CutSuffix(p.squeezed, "id")
			if !isID || stem == "" || p.Design.Type != "" && !p.Design.Type.mayRefer() || p.Reference != nil || p.Credential || slices.Equal(t.Key, []*Property{p}) || p.hasTypeBeside(stem) {
				continue
			}
			targets := slices.Concat(named[stem], named[stem+"s"], named[stem+"es"], named[strings.TrimSuffix(stem, "y")+"ies"])
			if len(targets) == 1 && p.isNamedFor(targets[0].Key[0]) && targets[0].Key[0].Type == p.Type && (m.Dialect == store.SQLite || !p.Foreign && !targets[0].Key[0].Foreign) {
				p.Reference = &Reference{From: t, To: targets[0], Properties: []*Property{p}, Targets: targets[0].Key, Inferred: true}
				p.Reference.To.inferredReferrers = append(p.Reference.To.inferredReferrers, p.Reference)
			}
		}
	}
}

// hasTypeBeside is true for an item_id whose item_type says where it leads.
func (p *Property) hasTypeBeside(stem string) bool {
	return slices.ContainsFunc(p.Owner.Properties, func(other *Property) bool { return other.squeezed == stem+"type" })
}

// isNamedFor is true for item_id, and for itemid if the key has that name too, but not for `paid`.
func (p *Property) isNamedFor(key *Property) bool {
	words := NameWords(p.Name)
	return words[len(words)-1] == "id" || p.squeezed == key.squeezed
}

// AllReferrers returns the references that lead to a type, the inferred ones too.
func (t *EntityType) AllReferrers() []*Reference {
	return slices.Concat(t.Referrers, t.inferredReferrers)
}

// sampledRows is how many rows of a table are looked at for dates such as 1/2/2021.
const sampledRows = "16"

// inferDateOrders finds, for each SQLite column of such dates, one that can be
// read in only one way. All its dates are then read that way.
func (t *EntityType) inferDateOrders(ctx context.Context, source store.Reader) error {
	candidates := slices.DeleteFunc(slices.Clone(t.Properties), func(p *Property) bool {
		return p.Computed || p.Type.Kind != Text && p.Type.Kind != Any && !p.Type.Kind.IsTime()
	})
	if t.View || len(candidates) == 0 {
		return nil
	}
	columns := make([]string, len(candidates))
	for i, p := range candidates {
		columns[i] = "substr(" + p.Column + ", 1, 12)"
	}
	sample, err := collect(ctx, source, "SELECT "+strings.Join(columns, ", ")+" FROM "+t.Table+" LIMIT ?1", sampledRows)
	for i, p := range candidates {
		if err != nil || !slices.ContainsFunc(sample, func(row []value.Value) bool { return value.DateOrderOf(row[i].Text) != value.NotInDoubt }) {
			continue
		}
		err = source.Query(ctx, store.Statement{
			SQL: "SELECT o FROM (SELECT cl_date_order(" + p.Column + ") AS o FROM " + t.Table + ") WHERE o > ?1 LIMIT 1", Args: []value.Value{value.Integer(int64(value.EitherOrder))},
			Row: func(row []value.Value) error { p.DateOrder = value.DateOrder(row[0].Int); return nil },
		})
	}
	return err
}
