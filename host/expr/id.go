package expr

import (
	"encoding/hex"
	"encoding/json"
	"strings"

	"cellarer/host/model"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// An id of several parts joins them with commas, and escapes the commas in them.
var unescapePart = strings.NewReplacer("%2C", ",", "%25", "%")

// ID returns the row's `_id`: its key, SQLite's rowid, or else a hash of what
// the caller sees of it.
func (r *Row) ID() Term {
	q, key := r.Query, r.Type.Key
	switch {
	case len(key) == 1 && !key[0].Type.Kind.IsTime():
		return r.Term(key[0])
	case len(key) > 0:
		return Term{Type: textType, sql: r.IDText()}
	case r.Type.RowID:
		return Term{Type: integerType, sql: r.Alias + "._rowid_"}
	}
	var parts []string
	for _, p := range r.Type.Properties {
		if r.Shows(p) {
			parts = append(parts, q.Pick("quote("+r.Stored(p)+")", "quote_nullable("+r.Stored(p)+"::text)"))
		}
	}
	whole := join(parts, " || ',' || ", "''")
	return Term{Type: textType, sql: q.Pick("cl_hash("+whole+")", "left(md5("+whole+"), 16)")}
}

// IDText returns the id as text, which is how state tables name an entity.
func (r *Row) IDText() string {
	q, key := r.Query, r.Type.Key
	switch len(key) {
	case 0:
		return q.asText(r.ID()).sql
	case 1:
		return q.asText(r.Term(key[0])).sql
	}
	parts := make([]string, len(key))
	for i, p := range key {
		parts[i] = "replace(replace(" + q.asText(r.Term(p)).sql + ", '%', '%25'), ',', '%2C')"
	}
	return "(" + strings.Join(parts, " || ',' || ") + ")"
}

// HasValue returns the condition that a property has a value, given as it would be stored.
func (r *Row) HasValue(p *model.Property, v value.Value) string {
	text := v.String()
	if moment, ok := v.Moment(); ok && p.Type.Kind.IsTime() {
		text = moment.ISO()
	} else if v.Class == value.ClassBlob {
		text = hex.EncodeToString([]byte(v.Text))
	}
	switch {
	case p.Type.List:
		return r.Query.invalid("", "`%s` is a list, and cannot be matched on", p.Name).sql
	case p.Design.Multilingual || p.Design.Type == model.FileType:
		return r.Query.invalid("match on a property with one plain value", "`%s` is a file or multilingual, and cannot be matched on", p.Name).sql
	}
	return r.Query.keyEquals(r.Term(p), text)
}

// HasID returns the condition that the row is the entity with this id. An id
// that the key could not hold matches nothing.
func (r *Row) HasID(id any) string {
	q := r.Query
	text := q.spellID(id)
	key, parts := r.Type.Key, []string{text}
	if len(key) == 0 {
		return q.keyEquals(r.ID(), text)
	}
	if len(key) > 1 {
		if parts = strings.Split(text, ","); len(parts) != len(key) {
			return q.invalid("give it as `_id` has it", "an id of %s is %s, joined by commas", r.Type.Name, strings.Join(model.Names(key), ", ")).sql
		}
		for i := range parts {
			parts[i] = unescapePart.Replace(parts[i])
		}
	}
	conditions := make([]string, len(key))
	for i, p := range key {
		conditions[i] = q.keyEquals(r.Term(p), parts[i])
	}
	return All(conditions...)
}

func (q *Query) keyEquals(key Term, text string) string {
	kind, literal := key.Type.Kind, value.Text(text)
	switch {
	case !q.postgres && key.stored != "" && (kind == model.Any || kind == model.Binary):
		return "(" + key.stored + " IN (" + q.Text(text) + ", " + q.Bind(literal.Number()) + ", " + q.Bind(blobOf(text)) + "))"
	case kind == model.Binary:
		return "(" + key.sql + " = " + q.constant(key.Type, blobOf(text)).sql + ")"
	case kind == model.Text:
		return "(" + q.Pick(key.asStored(), key.sql) + " = " + q.Text(text) + ")"
	case kind == model.Boolean || kind == model.JSON || spells(literal, kind):
		return q.compare(key, true, bound{"=", q.text(text)})
	case q.postgres:
		return False
	}
	return "(" + key.asStored() + " = " + q.Text(text) + ")"
}

func (q *Query) spellID(id any) string {
	switch id := id.(type) {
	case string:
		return id
	case json.Number:
		return string(id)
	}
	q.Fail(abi.Errorf(abi.CodeInvalid, "an id is a number or a string").WithHint("give it as `_id` has it"))
	return ""
}

// IDAsText returns SQL for what [Row.IDText] gives for the entity with this id, which need not exist.
func (q *Query) IDAsText(t *model.EntityType, id any) string {
	text := q.spellID(id)
	if uuid, ok := value.Text(text).UUID(); ok && len(t.Key) == 1 {
		switch t.Key[0].Type.Kind {
		case model.UUID:
			text = uuid.String()
		case model.Binary:
			text = hex.EncodeToString(uuid[:])
		}
	}
	return q.Text(text)
}
