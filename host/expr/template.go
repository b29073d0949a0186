package expr

import (
	"slices"

	"cellarer/host/store"
	"cellarer/host/value"
)

// Template is a statement that is compiled once and run with many values.
type Template struct{ statement store.Statement }

// Slot returns SQL for the value at an index of those that fill a template.
// Among the arguments, a slot is a null that carries its number.
func (q *Query) Slot(index int) string { return q.Bind(value.Value{Int: int64(index) + 1}) }

// Template is [Query.Statement] for SQL with slots.
func (q *Query) Template(sql string) Template { return Template{q.Statement(sql)} }

// Fill returns the statement with values in its slots.
func (t Template) Fill(values []value.Value) store.Statement {
	args := slices.Clone(t.statement.Args)
	FillSlots(args, values)
	return store.Statement{SQL: t.statement.SQL, Args: args}
}

// FillSlots puts values in the slots among a statement's arguments.
func FillSlots(args, values []value.Value) {
	for i, arg := range args {
		if arg.IsNull() && arg.Int > 0 {
			args[i] = values[arg.Int-1]
		}
	}
}
