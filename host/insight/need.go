package insight

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"cellarer/host/entities"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/usage"
)

// widestIndex bounds the properties of an advised index.
const widestIndex = 3

// need is an index that would serve a read. Its JSON is the name under which slow reads are counted.
type need struct {
	Type string `json:"type"`
	// Equal are sought by value, and Ordered by range or in order. With neither, it is the text index.
	Equal   []string `json:"equal,omitempty"`
	Ordered string   `json:"ordered,omitempty"`
}

func (n need) isText() bool { return n.Equal == nil && n.Ordered == "" }

func (n need) properties() []string {
	if n.Ordered == "" || len(n.Equal) >= widestIndex {
		return n.Equal[:min(len(n.Equal), widestIndex)]
	}
	return append(slices.Clone(n.Equal), n.Ordered)
}

// servedBy reports whether an index that begins with a property narrows the read.
func (n need) servedBy(first string) bool {
	return slices.Contains(n.Equal, first) || n.Equal == nil && n.Ordered == first
}

func (n need) isMetIn(t *model.EntityType) bool {
	return slices.ContainsFunc(t.Indexes, func(index *model.Index) bool {
		return !index.Partial && !index.Special && len(index.Properties) > 0 && index.Properties[0] != nil && n.servedBy(index.Properties[0].Name)
	})
}

// needsOf returns the indexes that a filter and a sort lack. An expression that does not parse lacks none.
func needsOf(row *expr.Row, filter string, sort []string) (needs []need) {
	var condition, order *expr.Expression
	if strings.TrimSpace(filter) != "" {
		condition, _ = expr.Parse("filter", filter)
	}
	if len(sort) > 0 {
		order, _ = expr.ParseSort("sort", sort[0])
	}
	for _, seek := range row.Seeks(condition, order) {
		n := need{Type: seek.Type.Name}
		if seek.Equal != nil {
			// A choice tells the fewest entities apart, so it goes last.
			slices.SortFunc(seek.Equal, func(a, b *model.Property) int {
				return cmp.Or(min(len(a.Choices), 1)-min(len(b.Choices), 1), a.Position-b.Position)
			})
			n.Equal = model.Names(seek.Equal)
		}
		if seek.Ordered != nil && !slices.Contains(seek.Equal, seek.Ordered) {
			n.Ordered = seek.Ordered.Name
		}
		if !seek.Type.View && !n.isMetIn(seek.Type) {
			needs = append(needs, n)
		}
	}
	return needs
}

// NoteSlowRead counts the indexes that a slow read may have lacked. It keeps none of the read's values.
func (s *Service) NoteSlowRead(ctx context.Context, read entities.SlowRead) {
	needs := needsOf(read.Row, read.Filter, read.Sort)
	if strings.TrimSpace(read.Query) != "" {
		needs = append(needs, need{Type: read.Row.Type.Name})
	}
	for _, n := range needs {
		name, _ := json.Marshal(n) // it holds only texts
		s.usage.Note(ctx, read.Caller, usage.SlowRead, string(name), read.Start)
	}
}
