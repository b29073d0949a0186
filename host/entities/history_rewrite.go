package entities

import (
	"context"
	"maps"
	"slices"

	"github.com/segmentio/encoding/json"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// Recorded is a value of a property in the history.
type Recorded struct {
	Value value.Value
	// Inexact says that Value is not what was recorded, or may no longer be
	// stored. The change that has it cannot be undone.
	Inexact bool
}

// inexactMark begins the name under which an image keeps a value as it was
// recorded. No type has such a property, so the image counts as having lost one.
const inexactMark = model.StatePrefix + "was "

const rewrittenAtOnce = 512

var (
	readImages = state("SELECT entity, change, step, before, after, automatic FROM " + database.HistoryTable +
		" WHERE type = $1 AND entity >= $2 AND (entity, change, step) > ($2, $3, $4) AND subject IN ('" + subjectEntity + "', '" + subjectSealed + "')" +
		" ORDER BY entity, change, step LIMIT $5")
	writeImages = state("UPDATE " + database.HistoryTable + " SET before = $3, after = $4, automatic = $5 WHERE change = $1 AND step = $2")
)

// members is an encoded image, taken apart.
type members map[string]json.RawMessage

// ForgetHistory takes a property out of its type's history, so that a later namesake has none.
func ForgetHistory(ctx context.Context, tx store.Tx, p *model.Property) error {
	return editImages(ctx, tx, p, func(images []members) error {
		for _, im := range images {
			delete(im, p.Name)
			delete(im, inexactMark+p.Name)
		}
		return nil
	})
}

// ConvertHistory has convert change, some at a time, the values that history has of a property.
func ConvertHistory(ctx context.Context, tx store.Tx, p *model.Property, convert func([]Recorded) error) error {
	return editImages(ctx, tx, p, func(images []members) (err error) {
		values := make([]Recorded, len(images))
		for i, im := range images {
			if values[i].Value, err = decodeStored(im[p.Name]); err != nil {
				return err
			}
		}
		if err := convert(values); err != nil {
			return err
		}
		for i, im := range images {
			if values[i].Inexact && im[inexactMark+p.Name] == nil {
				im[inexactMark+p.Name] = im[p.Name]
			}
			im[p.Name] = appendStored(nil, values[i].Value)
		}
		return nil
	})
}

// editImages hands edit the images that have a property, and stores them again.
func editImages(ctx context.Context, tx store.Tx, p *model.Property, edit func([]members) error) error {
	for last := []value.Value{value.Text(""), value.Text(""), value.Integer(0)}; ; {
		var rows [][]value.Value
		err := tx.Query(ctx, store.Statement{
			SQL: readImages[tx.Dialect()], Args: []value.Value{value.Text(p.Owner.Name), last[0], last[1], last[2], value.Integer(rewrittenAtOnce)},
			Row: func(cells []value.Value) error { rows = append(rows, slices.Clone(cells)); return nil },
		})
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := editPage(ctx, tx, p.Name, rows, edit); err != nil {
			return err
		}
		last = rows[len(rows)-1]
	}
}

func editPage(ctx context.Context, tx store.Tx, name string, rows [][]value.Value, edit func([]members) error) error {
	var images []members
	var cells []*value.Value
	var writes []store.Statement
	for _, row := range rows {
		before := len(images)
		for i := 3; i < len(row); i++ {
			var im members
			if row[i].IsNull() {
				continue
			}
			if err := json.Unmarshal([]byte(row[i].Text), &im); err != nil {
				return err
			}
			if im[name] != nil {
				images, cells = append(images, im), append(cells, &row[i])
			}
		}
		if len(images) > before {
			writes = append(writes, store.Statement{SQL: writeImages[tx.Dialect()], Args: row[1:]})
		}
	}
	if len(images) == 0 {
		return nil
	}
	if err := edit(images); err != nil {
		return err
	}
	for i, im := range images {
		*cells[i] = im.encode()
	}
	return tx.Query(ctx, writes...)
}

func (im members) encode() value.Value {
	text := []byte{'{'}
	for i, name := range slices.Sorted(maps.Keys(im)) {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(expr.AppendString(text, name), ':'), im[name]...)
	}
	return value.Text(string(append(text, '}')))
}
