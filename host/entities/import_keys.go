package entities

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// keyIndex finds entities by a key that no index of the source serves. Without
// it each row of an import would cost a scan, and the time would grow with the
// square of the rows.
type keyIndex struct {
	key []*model.Property
	// entries holds, for each entity, its key and its id, each ending in a NUL.
	entries []byte
	// starts are the entries' offsets, in the order of their keys.
	starts []int
}

// needsKeyIndex is false for members, from whom a key's value may be hidden row by row.
func (w *writer) needsKeyIndex(t *model.EntityType, key []*model.Property) bool {
	// The source has its own idea of when these are equal.
	isOdd := func(p *model.Property) bool {
		return p.Foreign || p.Type.List || p.Type.Kind == model.Any || p.Type.Kind == model.JSON || strings.HasPrefix(p.Native, "character(")
	}
	// SQLite's indexes find these only by a range, as they have many spellings.
	isLoose := func(p *model.Property) bool {
		return w.Model.Dialect == store.SQLite && (p.Type.Kind.IsTime() || p.Type.Kind == model.Decimal)
	}
	served := t.IsUnique(key) && (!slices.ContainsFunc(key, isLoose) || slices.Equal(key, t.Key))
	return key != nil && w.Caller.Admin && !served && !slices.ContainsFunc(key, isOdd)
}

func (w *writer) readKeyIndex(ctx context.Context, t *model.EntityType, key []*model.Property) (*keyIndex, error) {
	row := w.query(nil).From(w.view, t)
	columns := []string{row.IDText()}
	for _, p := range key {
		row.Term(p) // which refuses a masked one
		columns = append(columns, row.Alias+"."+p.Column)
	}
	statement := row.Query.Statement("SELECT " + strings.Join(columns, ", ") + fromWhere(row, row.Readable()))
	if err := row.Query.Err(); err != nil {
		return nil, err
	}
	x := &keyIndex{key: key}
	statement.Row = func(cells []value.Value) error {
		x.starts = append(x.starts, len(x.entries))
		x.entries = append(append(x.appendKey(x.entries, cells[1:]), cells[0].Text...), 0)
		return nil
	}
	w.takeTurn(t)
	if err := w.flush(ctx, statement); err != nil {
		return nil, err
	}
	slices.SortFunc(x.starts, func(a, b int) int { return bytes.Compare(x.keyAt(a), x.keyAt(b)) })
	return x, nil
}

// appendKey spells values alike however the source stores them.
func (x *keyIndex) appendKey(text []byte, values []value.Value) []byte {
	for i, p := range x.key {
		if moment, ok := values[i].Moment(); ok && p.Type.Kind == model.DateTime {
			text = strconv.AppendInt(text, moment.Micros, 36)
		} else if values[i].Class == value.ClassBlob && p.Type.Kind != model.UUID {
			text = strconv.AppendQuote(text, values[i].Text)
		} else {
			text = expr.FormatOf(p).Append(text, values[i])
		}
		text = append(text, ',')
	}
	return append(text, 0)
}

func (x *keyIndex) keyAt(start int) []byte {
	return x.entries[start : start+bytes.IndexByte(x.entries[start:], 0)+1]
}

// find returns the ids of at most two entities that have a row's key.
func (x *keyIndex) find(values image) (ids []any) {
	parts := make([]value.Value, len(x.key))
	for i, p := range x.key {
		parts[i], _ = values.get(p)
	}
	key := x.appendKey(nil, parts)
	at, _ := slices.BinarySearchFunc(x.starts, key, func(start int, key []byte) int { return bytes.Compare(x.keyAt(start), key) })
	for ; at < len(x.starts) && len(ids) < 2 && bytes.Equal(x.keyAt(x.starts[at]), key); at++ {
		id, _, _ := bytes.Cut(x.entries[x.starts[at]+len(key):], []byte{0})
		ids = append(ids, string(id))
	}
	return ids
}

// upsertIndexed leaves to [writer.upsert] the rows that it is going to refuse.
func (w *writer) upsertIndexed(ctx context.Context, t *model.EntityType, x *keyIndex, values image) error {
	ids := x.find(values)
	switch changing := values.without(x.key); {
	case len(ids) > 1 || slices.ContainsFunc(values.only(x.key), func(f field) bool { return !hasValue(f) }):
		return w.upsert(ctx, t, model.Names(x.key), values, nil)
	case len(ids) == 0:
		return w.create(ctx, t, values, nil)
	case len(changing) == 0:
		return w.update(ctx, t, choice{ids: ids}, values, nil)
	default:
		return w.update(ctx, t, choice{ids: ids}, changing, nil)
	}
}
