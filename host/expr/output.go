package expr

import (
	"encoding/base64"

	"github.com/segmentio/encoding/json"

	"cellarer/host/model"
	"cellarer/host/value"
)

// Mask stands in a result for a masked value. It is the same for every value, null included.
const Mask = "***"

// Output is one member of a result's objects.
type Output struct {
	Name string
	// Term is what later expressions mean by Name. It is unset for a masked property.
	Term Term
	// Columns are the value and, if it may be masked, whether it is.
	Columns []string

	format Format
}

// Output shows a term under a name.
func (q *Query) Output(name string, t Term) Output {
	sql, format := t.asStored(), Format{Type: t.Type, approximate: t.approximate}
	if t.property != nil {
		format = FormatOf(t.property)
	}
	switch {
	case t.Type.List:
		sql += q.Pick("", "::text[]")
	case t.is(model.Binary) && !format.identifies && !q.context.Whole:
		format.sizeOnly = true
		sql = q.Pick("CASE typeof("+sql+") WHEN 'blob' THEN length("+sql+") ELSE cl_text("+sql+") END", "octet_length("+sql+")")
	case q.postgres && t.stored != "" && t.property.Foreign:
		sql = t.sql
	case !q.postgres && t.isTime() && t.stored == "":
		sql = q.timeAsText(t)
	}
	return Output{Name: name, Term: t, Columns: []string{sql}, format: format}
}

// Show shows a property under a name, with the mask where it is masked.
func (r *Row) Show(name string, p *model.Property) Output {
	access := r.Sight.Property(p)
	output := Output{Name: name, Columns: []string{"NULL"}}
	switch q := r.Query; {
	case !access.Shown || p.Broken != "":
	case p.Design.Multilingual:
		output = Output{Name: name, Term: r.Term(p), Columns: []string{r.Stored(p)}, format: FormatOf(p)}
	default:
		products := q.products // a formula's are bounded, and nothing here multiplies its result
		output, q.products = q.Output(name, r.Term(p)), products
	}
	if access.Masked {
		shown := False
		if access.Shown {
			shown = r.Meets(access.ShownIf)
		}
		output.Columns = append(output.Columns, All(r.present, r.Meets(access.MaskedIf), NotTrue(shown)))
	}
	return output
}

// Project shows an expression. One that is just a masked property gives the mask.
func (r *Row) Project(e *Expression) Output {
	if e.root.kind == nodePath {
		if row, p, keys, err := r.resolve(e.root); err == nil && p != nil && len(keys) == 0 {
			return row.Show(e.Name, p)
		}
	}
	return r.Query.Output(e.Name, r.Value(e))
}

// Append appends the output's value as JSON, and returns the cells after its own.
func (o *Output) Append(text []byte, cells []value.Value) ([]byte, []value.Value) {
	if len(o.Columns) > 1 && cells[1].Int == 1 {
		return AppendString(text, Mask), cells[2:]
	}
	return o.format.Append(text, cells[0]), cells[len(o.Columns):]
}

// Plain returns the output's value for a file, with nothing left out: nil, a
// bool, a json.Number or a string. Binary is base64; lists and documents are JSON.
func (o *Output) Plain(cells []value.Value) (any, []value.Value) {
	cell, kind := cells[0], o.format.Type.Kind
	text, rest := o.Append(nil, cells)
	switch {
	case (string(text) == "null" || string(text) == "[]") && cell.IsNull():
		return nil, rest
	case cell.Class == value.ClassBlob && text[0] == '{':
		return base64.StdEncoding.EncodeToString([]byte(cell.Text)), rest
	case cell.Class == value.ClassText && !o.format.Type.List && (kind == model.Text || kind == model.Any || kind == model.JSON):
		return cell.Text, rest
	case text[0] == '"':
		return string(json.Unescape(text)), rest
	case text[0] == '[':
		return string(text), rest
	case text[0] == 't' || text[0] == 'f':
		return text[0] == 't', rest
	}
	return json.Number(text), rest
}
