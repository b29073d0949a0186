package entities

import (
	"context"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// Column is a column of an export.
type Column struct {
	Name string
	Type model.Type
	// Masked marks a credential that was not asked for by name.
	Masked bool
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
			return begin(s.exported(t, outputs, len(args.Props) == 0))
		}
		values := make([]any, len(outputs))
		contents, files := s.fileContents(row.Query, outputs)
		statement := row.Query.Statement("SELECT " + strings.Join(append(outputs.columns(), contents...), ", ") + fromWhere(row, where) + order.Clause())
		statement.Row = func(cells []value.Value) error {
			for i := range outputs {
				values[i], cells = outputs[i].Plain(cells)
			}
			for i, at := range files {
				values[at] = withContent(values[at], cells[i])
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

func (s *session) exported(t *model.EntityType, outputs projection, whole bool) []Column {
	columns := make([]Column, len(outputs))
	for i, output := range outputs {
		p := t.Property(output.Name, s.Has)
		columns[i] = Column{output.Name, output.Term.Type, whole && p != nil && p.Credential && s.view.Property(p).Masked}
	}
	return columns
}
