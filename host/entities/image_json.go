package entities

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/segmentio/encoding/json"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/value"
)

// encode gives the form that history stores: a JSON object by property name. A
// float always has a point or an exponent. What JSON cannot hold is an object:
// {"blob": HEX}, {"text": HEX} for text that is not UTF-8, {"real": "+Inf"}.
func (im image) encode() value.Value {
	if im == nil {
		return value.Value{}
	}
	text := append(make([]byte, 0, 512), '{')
	for i, f := range im {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendStored(append(expr.AppendString(text, f.property.Name), ':'), f.value)
	}
	return value.Text(string(append(text, '}')))
}

func appendStored(text []byte, v value.Value) []byte {
	switch {
	case v.IsNull():
		return append(text, "null"...)
	case v.Class == value.ClassInteger:
		return strconv.AppendInt(text, v.Int, 10)
	case v.Class == value.ClassBlob:
		return append(hex.AppendEncode(append(text, `{"blob":"`...), []byte(v.Text)), `"}`...)
	case v.Class == value.ClassText && utf8.ValidString(v.Text):
		return expr.AppendString(text, v.Text)
	case v.Class == value.ClassText:
		return append(hex.AppendEncode(append(text, `{"text":"`...), []byte(v.Text)), `"}`...)
	case math.IsInf(v.Real, 0) || math.IsNaN(v.Real):
		return append(text, `{"real":"`+v.String()+`"}`...)
	}
	return strconv.AppendFloat(text, v.Real, 'e', -1, 64)
}

// decodeImage reads what encode wrote. lost says that it had properties which the type no longer has.
func decodeImage(t *model.EntityType, encoded value.Value) (im image, lost bool, err error) {
	if encoded.IsNull() {
		return nil, false, nil
	}
	members := map[string]json.RawMessage{} // one that the decoder made would have room for 64
	if err := json.Unmarshal([]byte(encoded.Text), &members); err != nil {
		return nil, false, err
	}
	im = make(image, 0, len(members))
	for _, p := range storedProperties(t) {
		if raw, ok := members[p.Name]; ok {
			v, err := decodeStored(raw)
			if err != nil {
				return nil, false, err
			}
			im = append(im, field{p, v})
		}
	}
	return im, len(im) < len(members), nil
}

func decodeStored(raw json.RawMessage) (value.Value, error) {
	switch raw[0] {
	case 'n':
		return value.Value{}, nil
	case '"':
		return value.Text(string(json.Unescape(raw))), nil
	case '{':
	default:
		return value.Text(string(raw)).Number(), nil
	}
	var tagged struct{ Blob, Text, Real *string }
	if err := json.Unmarshal(raw, &tagged); err != nil {
		return value.Value{}, err
	}
	switch {
	case tagged.Real != nil:
		x, err := strconv.ParseFloat(*tagged.Real, 64)
		return value.Real(x), err
	case tagged.Text != nil:
		bytes, err := hex.DecodeString(*tagged.Text)
		return value.Text(string(bytes)), err
	case tagged.Blob != nil:
		bytes, err := hex.DecodeString(*tagged.Blob)
		return value.Blob(string(bytes)), err
	}
	return value.Value{}, fmt.Errorf("history holds a value of an unknown form: %.40s", raw)
}

// imageMember returns SQL for a property's value in the encoded image that the SQL encoded gives.
func imageMember(q *expr.Query, encoded string, p *model.Property) string {
	if q.Postgres() {
		member := "(" + encoded + "::jsonb -> " + q.Text(p.Name) + ")"
		if p.Type.Kind == model.Binary && !p.Type.List {
			return "decode(" + member + " ->> 'blob', 'hex')"
		}
		return "coalesce(" + member + " ->> 'real', " + member + " #>> '{}')::" + p.Native
	}
	path := expr.JSONPath(p.Name)
	return "coalesce(unhex(" + encoded + " ->> " + q.Text(path+".blob") + "), " + encoded + " ->> " + q.Text(path) + ")"
}

// imageTable returns a subquery that has an encoded image as its one row.
func imageTable(q *expr.Query, t *model.EntityType, encoded string) string {
	var columns []string
	for _, p := range storedProperties(t) {
		columns = append(columns, imageMember(q, encoded, p)+" AS "+p.Column)
	}
	return "(SELECT " + strings.Join(columns, ", ") + ")"
}

// isEncodable reports whether [encodedImage] knows how PostgreSQL hands over all of a type's values.
// A type that is foreign to the model may be a domain that hides a number.
func isEncodable(t *model.EntityType) bool {
	return !slices.ContainsFunc(t.Properties, func(p *model.Property) bool { return p.Foreign && p.Native != "real" })
}

// encodedImage is [image.encode] in PostgreSQL, for the row that has an alias.
func encodedImage(alias string, properties []*model.Property) string {
	members := make([]string, len(properties))
	for i, p := range properties {
		member := alias + "." + p.Column
		switch p.Native {
		case "smallint", "integer", "bigint":
		case "boolean":
			member += "::int"
		case "bytea":
			member = `('{"blob":"' || encode(` + member + `, 'hex') || '"}')::json`
		case "real", "double precision":
			member = strings.ReplaceAll(`CASE X WHEN 'NaN' THEN '{"real":"NaN"}' WHEN 'Infinity' THEN '{"real":"+Inf"}' WHEN '-Infinity' THEN '{"real":"-Inf"}'`+
				` ELSE X || CASE WHEN strpos(X, 'e') = 0 THEN 'e0' ELSE '' END END::json`, "X", member+"::text")
		default:
			member += "::text"
		}
		members[i] = member + " AS " + p.Column
	}
	return "(SELECT row_to_json(_cellarer_image)::text FROM (SELECT " + strings.Join(members, ", ") + ") _cellarer_image)"
}
