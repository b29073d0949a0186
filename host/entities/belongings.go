package entities

import (
	"context"
	"slices"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
)

// Shares and attachments belong to an entity, and go when it does. Their
// tables are described as entity types, so that they are written, recorded and
// undone by the same code as entities. Both begin with `type` and `entity`.

func definitions(kind model.Kind, names ...string) []model.Definition {
	all := make([]model.Definition, len(names))
	for i, name := range names {
		all[i] = model.Definition{Name: name, Type: model.Type{Kind: kind}}
	}
	return all
}

func inBothDialects(name string, key []string, properties ...[]model.Definition) [2]*model.EntityType {
	all := slices.Concat(properties...)
	return [2]*model.EntityType{model.Define(store.SQLite, name, key, all...), model.Define(store.Postgres, name, key, all...)}
}

var (
	sharesTypes = inBothDialects(rights.SharesTable, []string{"type", "entity", "who"},
		definitions(model.Text, "type", "entity", "who"), definitions(model.Integer, "number", "level"))
	attachmentsTypes = inBothDialects(database.AttachmentsTable, []string{"id"},
		definitions(model.Text, "type", "entity", "id", "name", "mime_type"), definitions(model.Integer, "size", "at"),
		definitions(model.Text, "actor"))
)

func (s *session) sharesType() *model.EntityType      { return sharesTypes[s.Model.Dialect] }
func (s *session) attachmentsType() *model.EntityType { return attachmentsTypes[s.Model.Dialect] }

// belonging returns a row of a state table: the owner's type and id, and then values.
func belonging(t *model.EntityType, owner *found, values ...value.Value) image {
	im := image{{t.Properties[0], value.Text(owner.t.Name)}, {t.Properties[1], value.Text(owner.entity)}}
	for i, v := range values {
		im = append(im, field{t.Properties[2+i], v})
	}
	return im
}

// belongings returns the statement that finds an entity's rows in a state table, of those that have the values of also.
func (w *writer) belongings(t *model.EntityType, owner *found, also image, into *[]*found) store.Statement {
	q, wanted := w.query(nil), append(belonging(t, owner), also...)
	row := q.From(expr.Everything{}, t)
	return collect(q.Statement(w.selection(row, rights.Delete, holds(row.Alias, wanted.properties(), binding(q, wanted)), expr.True, MaxTouched)), t, into)
}

// hasBelongings returns the condition that an entity has a share or an attachment.
func hasBelongings(row *expr.Row) string {
	if len(row.Type.Key) == 0 {
		return expr.False
	}
	owned := " b WHERE b.type = " + row.Query.Text(row.Type.Name) + " AND b.entity = " + row.IDText() + ")"
	return expr.Any("EXISTS (SELECT 1 FROM "+rights.SharesTable+owned, "EXISTS (SELECT 1 FROM "+database.AttachmentsTable+owned)
}

// owner locks the entity that a share or an attachment is for. guard says which ones the caller may give it to.
func (w *writer) owner(ctx context.Context, typeName string, id any, guard func(*model.EntityType) (expr.Guard, error)) (*found, error) {
	t, err := w.writableType(typeName)
	if err != nil {
		return nil, err
	}
	if len(t.Key) == 0 {
		return nil, invalid("give its table a primary key", "%s has no key that a share or an attachment could keep", t.Name)
	}
	allowed, err := guard(t)
	if err != nil {
		return nil, err
	}
	chosen, err := w.chooseByID(ctx, t, choice{ids: []any{id}}, rights.Update, allowed, func(*expr.Row) []string { return nil })
	if err != nil {
		return nil, err
	}
	return chosen[0], nil
}

// replace deletes an entity's rows in a state table that have the values of
// match, and adds one with values, unless that is nil. It returns how many it deleted.
func (w *writer) replace(ctx context.Context, t *model.EntityType, owner *found, match, values image) (int, error) {
	var old []*found
	if err := w.flush(ctx, w.belongings(t, owner, match, &old)); err != nil {
		return 0, err
	}
	for _, f := range old {
		if err := w.apply(&edit{action: rights.Delete, t: t, before: f, owner: owner}); err != nil {
			return 0, err
		}
	}
	if values == nil {
		return len(old), nil
	}
	return len(old), w.apply(&edit{action: rights.Create, t: t, values: values, owner: owner})
}
