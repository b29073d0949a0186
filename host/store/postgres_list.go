package store

import (
	"github.com/jackc/pgx/v5/pgtype"

	"cellarer/host/value"
)

// ParseList reads an array as PostgreSQL spells it: its items as text, and the
// size of each dimension.
func ParseList(list string) (items []value.Value, sizes []int, ok bool) {
	var array pgtype.Array[pgtype.Text]
	if pgtype.NewMap().Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, []byte(list), &array) != nil {
		return nil, nil, false
	}
	items = make([]value.Value, len(array.Elements))
	for i, element := range array.Elements {
		if element.Valid {
			items[i] = value.Text(element.String)
		}
	}
	for _, dimension := range array.Dims {
		sizes = append(sizes, int(dimension.Length))
	}
	return items, sizes, true
}

// SpellList writes values as an array of one dimension.
func SpellList(items []value.Value) (value.Value, error) {
	texts := make([]pgtype.Text, len(items))
	for i, spelled := range spellArguments(items) {
		texts[i] = pgtype.Text{String: string(spelled), Valid: spelled != nil}
	}
	list, err := pgtype.NewMap().Encode(pgtype.TextArrayOID, pgtype.TextFormatCode, texts, nil)
	return value.Text(string(list)), err
}
