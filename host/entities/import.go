package entities

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// Import says where a stream of rows goes.
type Import struct {
	Type string
	// New, if it is set, defines a type to make. Its key is the property `id`,
	// which is added if it is missing. Only an admin may make one.
	New []model.Definition
	// Columns name the properties that a row's values are for.
	Columns []string
	// Key makes each row an upsert on these properties. A row that has no value
	// for any of them is new. Without Key, every row is. In a new type, the
	// properties become unique.
	Key                          []string
	DryRun, NoHistory, NoScripts bool
}

// Row is one row of a file. Its values are those of write_entities: nil, a
// bool, a json.Number or a string. In a new entity, nil leaves a required
// property to its default.
type Row struct {
	// Number is what an error calls the row.
	Number int
	Values []any
}

// EntityType returns a type's name, its keys, and those of its properties that the caller sees.
func (s *Service) EntityType(ctx context.Context, agent Agent, name string) (*model.EntityType, error) {
	session, err := s.current(ctx, agent)
	if err != nil {
		return nil, err
	}
	t, missing := session.Type(name)
	if missing != nil {
		return nil, missing
	}
	known := &model.EntityType{Name: t.Name, Properties: session.Properties(t), Key: t.Key, Unique: t.Unique}
	return known, nil
}

// Import writes rows in one transaction, in memory that does not grow with
// their number, but see [keyIndex]. It reads them once, and again to find one
// that the source has refused without saying which.
func (s *Service) Import(ctx context.Context, agent Agent, args Import, rows iter.Seq2[Row, error]) (*abi.Written, error) {
	var outcome error
	begun := false
	return s.write(ctx, agent, options{dryRun: args.DryRun, noHistory: args.NoHistory, noScripts: args.NoScripts, bulk: true, several: true}, func(w *writer) error {
		if begun && !w.tracing { // the schema has changed under the first attempt, whose rows are gone
			return cmp.Or(outcome, error(conflict("try again", "the schema or the rights changed during the import")))
		}
		outcome = nil
		t, columns, key, err := w.importTarget(ctx, args)
		if err != nil {
			return err
		}
		begun = true
		if args.New == nil {
			outcome = w.importByKey(ctx, t, columns, key, rows)
		} else {
			outcome = w.importNew(ctx, t, columns, key, rows)
		}
		return outcome
	})
}

func (w *writer) importTarget(ctx context.Context, args Import) (t *model.EntityType, columns, key []*model.Property, err error) {
	if args.New == nil {
		t, err = w.writableType(args.Type)
	} else {
		t, err = w.makeType(args.Type, args.New)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	for _, name := range args.Columns {
		p, err := w.settable(t, name)
		if err != nil {
			return nil, nil, nil, err
		}
		if slices.Contains(columns, p) {
			return nil, nil, nil, invalid("", "`%s` is given twice", p.Name)
		}
		columns = append(columns, p)
	}
	if len(args.Key) > 0 {
		if key, err = w.upsertKey(t, args.Key); err != nil {
			return nil, nil, nil, err
		}
	}
	return t, columns, key, w.flush(ctx)
}

func (w *writer) makeType(name string, definitions []model.Definition) (*model.EntityType, error) {
	if !w.Caller.Admin {
		return nil, abi.Errorf(abi.CodeForbidden, "only an admin may make an entity type")
	}
	t, create, err := w.Model.NewType(name, definitions)
	if err != nil {
		return nil, invalid("", "%v", err)
	}
	w.queue = append(w.queue, store.Statement{SQL: create})
	return t, nil
}

func (w *writer) importNew(ctx context.Context, t *model.EntityType, columns, key []*model.Property, rows iter.Seq2[Row, error]) error {
	err := w.importRows(ctx, columns, rows, func(values image) error { return w.create(ctx, t, values, nil) })
	if err != nil || key == nil || t.IsUnique(key) {
		return err
	}
	indexed := make([]string, len(key))
	for i, p := range key {
		indexed[i] = p.Column
	}
	// PostgreSQL names an index itself, and cuts the name to fit.
	name := [...]string{store.SQLite: store.Quote(t.Name + " key"), store.Postgres: ""}[w.Model.Dialect]
	return w.flush(ctx, store.Statement{SQL: "CREATE UNIQUE INDEX " + name + " ON " + t.Table + " (" + strings.Join(indexed, ", ") + ")"})
}

func (w *writer) importByKey(ctx context.Context, t *model.EntityType, columns, key []*model.Property, rows iter.Seq2[Row, error]) error {
	names := model.Names(key)
	upsert := func(values image) error { return w.upsert(ctx, t, names, values, nil) }
	if w.needsKeyIndex(t, key) {
		index, err := w.readKeyIndex(ctx, t, key)
		if err != nil {
			return err
		}
		upsert = func(values image) error { return w.upsertIndexed(ctx, t, index, values) }
	}
	return w.importRows(ctx, columns, rows, func(values image) error {
		if slices.ContainsFunc(values.only(key), hasValue) {
			return upsert(values)
		}
		return w.create(ctx, t, values, nil)
	})
}

func (w *writer) importRows(ctx context.Context, columns []*model.Property, rows iter.Seq2[Row, error], write func(image) error) error {
	for row, err := range rows {
		if w.item = (item{}); err != nil {
			return err
		}
		w.item, w.disturbed = item{"row %d", row.Number}, nil
		values := make(image, len(columns))
		for i, p := range columns {
			values[i].property = p
			if values[i].value, err = w.accept(ctx, p, row.Values[i]); err != nil {
				return w.item.locate(err)
			}
		}
		if err = write(values); err == nil {
			err = w.pace(ctx)
		}
		if err != nil {
			return w.item.locate(err)
		}
	}
	w.item = item{}
	if err := w.settle(ctx); err != nil {
		return err
	}
	return w.flush(ctx)
}

func hasValue(f field) bool { return !f.value.IsNull() }
