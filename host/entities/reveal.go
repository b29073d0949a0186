package entities

import (
	"encoding/json"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
)

// An image holds a row whole. This file shows a caller their part of it.

// What a sight says of a property on one row.
const (
	sightShown  = 's'
	sightMasked = 'm'
	sightHidden = 'h'
)

func varies(access expr.Access) bool {
	return access.Shown && access.ShownIf != nil || access.Masked && access.MaskedIf != nil
}

// sightColumn selects a letter for each property that the caller sees on some rows only.
func sightColumn(row *expr.Row) string {
	letters := []string{"''"}
	for _, p := range row.Type.Properties {
		access := row.Sight.Property(p)
		if !varies(access) {
			continue
		}
		letter := "CASE"
		if access.Shown {
			letter += " WHEN " + row.Meets(access.ShownIf) + " THEN '" + string(sightShown) + "'"
		}
		if access.Masked {
			letter += " WHEN " + row.Meets(access.MaskedIf) + " THEN '" + string(sightMasked) + "'"
		}
		letters = append(letters, letter+" ELSE '"+string(sightHidden)+"' END")
	}
	return "(" + strings.Join(letters, " || ") + ")"
}

// reveal writes what a sight shows of an image, and reports whether that is
// any value. Where only shown values may appear, a mask would tell that the
// masked one has changed.
func reveal(sight expr.Sight, t *model.EntityType, im image, letters string, onlyShown bool) (object json.RawMessage, some bool) {
	if im == nil {
		return json.RawMessage("null"), false
	}
	object = append(object, '{')
	for _, p := range t.Properties {
		access, letter := sight.Property(p), byte(sightHidden)
		switch {
		case varies(access):
			letter, letters = letters[0], letters[1:]
		case access.Shown:
			letter = sightShown
		case access.Masked:
			letter = sightMasked
		}
		v, present := im.get(p)
		if !present || letter == sightHidden || letter == sightMasked && onlyShown {
			continue
		}
		if len(object) > 1 {
			object = append(object, ',')
		}
		if object = append(expr.AppendString(object, p.Name), ':'); letter == sightMasked {
			object = expr.AppendString(object, expr.Mask)
		} else {
			object = expr.FormatOf(p).Append(object, shortened(v, longestRevealed(len(im))))
		}
	}
	return append(object, '}'), len(object) > 1
}

// longestRevealed shares out the room so that a row's two images fit in one result.
func longestRevealed(fields int) int { return max(64, listRoom/3/fields) }
