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

// reveal writes what a sight shows of an image, and returns the first property in
// that, if any. Where only shown values may appear, a mask would tell that the
// masked one has changed.
func reveal(sight expr.Sight, t *model.EntityType, im image, letters string, onlyShown bool) (object json.RawMessage, first *model.Property) {
	if im == nil {
		return json.RawMessage("null"), nil
	}
	var shown image
	masks := map[*model.Property]bool{}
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
		if v, present := im.get(p); present && (letter == sightShown || letter == sightMasked && !onlyShown) {
			shown, masks[p] = append(shown, field{p, v}), letter == sightMasked
		}
	}
	if shown != nil {
		first = shown[0].property
	}
	return shown.object(masks), first
}

// object cuts long texts by the number of the fields that it shows, which must not count hidden ones.
func (im image) object(masks map[*model.Property]bool) []byte {
	object := []byte{'{'}
	for i, f := range im {
		if i > 0 {
			object = append(object, ',')
		}
		if object = append(expr.AppendString(object, f.property.Name), ':'); masks[f.property] {
			object = expr.AppendString(object, expr.Mask)
		} else {
			object = expr.FormatOf(f.property).Append(object, shortened(f.value, longestRevealed(len(im))))
		}
	}
	return append(object, '}')
}

// longestRevealed shares out the room so that a row's two images fit in one result.
func longestRevealed(fields int) int { return max(64, listRoom/3/fields) }
