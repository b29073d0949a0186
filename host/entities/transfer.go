package entities

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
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
	// for any of them is new. Without Key, every row is.
	Key               []string
	DryRun, NoHistory bool
}

// Row is one row of a file. Its values are those of write_entities: nil, a
// bool, a json.Number or a string. In a new entity, nil leaves a required
// property to its default.
type Row struct {
	// Number is what an error calls the row.
	Number int
	Values []any
}

// EntityType returns a type as the model has it now, if the caller sees it.
func (s *Service) EntityType(ctx context.Context, agent Agent, name string) (*model.EntityType, error) {
	session, err := s.current(ctx, agent)
	if err != nil {
		return nil, err
	}
	t, missing := session.Type(name)
	if missing != nil {
		return nil, missing
	}
	return t, nil
}

// Import writes rows in one transaction, in memory that does not grow with
// their number. It reads them once.
func (s *Service) Import(ctx context.Context, agent Agent, args Import, rows iter.Seq2[Row, error]) (*abi.Written, error) {
	var outcome error
	begun := false
	return s.write(ctx, agent, options{dryRun: args.DryRun, noHistory: args.NoHistory, bulk: true}, func(w *writer) error {
		if begun { // the schema has changed under the first attempt, whose rows are gone
			return cmp.Or(outcome, error(conflict("try again", "the schema or the rights changed during the import")))
		}
		t, columns, key, err := w.importTarget(ctx, args)
		if err != nil {
			return err
		}
		begun = true
		outcome = w.importRows(ctx, t, columns, key, rows)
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

func (w *writer) importRows(ctx context.Context, t *model.EntityType, columns, key []*model.Property, rows iter.Seq2[Row, error]) error {
	keyNames := model.Names(key)
	for row, err := range rows {
		if w.item = (item{}); err != nil {
			return err
		}
		w.item = item{"row %d", row.Number}
		values := make(image, len(columns))
		for i, p := range columns {
			values[i].property = p
			if values[i].value, err = w.accept(ctx, p, row.Values[i]); err != nil {
				return w.item.locate(err)
			}
		}
		if slices.ContainsFunc(values.only(key), func(f field) bool { return !f.value.IsNull() }) {
			err = w.upsert(ctx, t, keyNames, values, nil)
		} else {
			err = w.create(ctx, t, values, nil)
		}
		if err == nil {
			err = w.pace(ctx)
		}
		if err != nil {
			return w.item.locate(err)
		}
	}
	return w.flush(ctx)
}

// Column is a column of an export.
type Column struct {
	Name string
	Type model.Type
}

// Export streams the entities that a search matches, whole and from one state
// of the data; its limit, skip, cursor and count do not apply. It calls begin
// once, and then each with a slice that it reuses; see [expr.Output.Plain].
func (s *Service) Export(ctx context.Context, agent Agent, args *abi.Search, begin func([]Column) error, each func(values []any) error) error {
	begun := false
	_, err := run(ctx, s, agent, func(s *session) (struct{}, error) {
		if begun {
			return struct{}{}, conflict("try again", "the schema or the rights changed during the export")
		}
		t, missing := s.Type(args.Type)
		if missing != nil {
			return struct{}{}, missing
		}
		row := expr.NewQuery(s.Model, expr.Context{Params: args.Params, User: s.view.Attribute, Now: s.now, Whole: true}).From(s.view, t)
		where, outputs := matching(row, args.Query, args.Filter), project(row, args.Props)
		order, _ := sorted(row, outputs, args.Sort)
		if outputs = outputs[1:]; row.Query.Err() != nil {
			return struct{}{}, row.Query.Err()
		}
		start := func() error {
			if begun {
				return nil
			}
			begun = true
			return begin(outputs.exported())
		}
		values := make([]any, len(outputs))
		statement := row.Query.Statement("SELECT " + strings.Join(outputs.columns(), ", ") + fromWhere(row, where) + order.Clause())
		statement.Row = func(cells []value.Value) error {
			for i := range outputs {
				values[i], cells = outputs[i].Plain(cells)
			}
			if err := start(); err != nil {
				return err
			}
			return each(values)
		}
		if err := s.read(ctx, statement); err != nil {
			return struct{}{}, err
		}
		return struct{}{}, start()
	})
	return err
}

func (p projection) exported() []Column {
	columns := make([]Column, len(p))
	for i, output := range p {
		columns[i] = Column{output.Name, output.Term.Type}
	}
	return columns
}
