package ddl

import (
	"context"
	"fmt"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/textindex"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// Editor changes a schema inside one transaction of [store.Source.Alter], which
// must be rolled back if any of its methods fails. [Editor.Finish] comes last.
type Editor struct {
	// Statements are those that have changed the schema.
	Statements []string
	Effects    []abi.Effect

	tx        store.Tx
	engine    engine
	allowLoss bool
	read      func(context.Context) (*model.Model, error)
	model     *model.Model
	// Reading the model takes time, so it is put off while only these are missing from it.
	drifts map[string]drift
	made   map[string]bool
	// textIndexed has, by name, whether each type is to have a text index in the end.
	textIndexed map[string]bool
	fenced      bool
}

// drift is how far a table has moved from what the editor's model says of it.
type drift uint8

const (
	unchanged drift = iota
	// reindexed tables have new indexes, and grown ones new columns too. [Editor.made] has their ids.
	reindexed
	grown
	reshaped
)

// engine is what SQLite and PostgreSQL do in different ways.
type engine interface {
	// lock keeps others from writing to a table whose values are about to be judged.
	lock(ctx context.Context, t *model.EntityType) error
	// fence keeps readers from seeing a column that changes its type wrongly.
	fence(ctx context.Context) error
	// native returns what a table lets a column be declared as.
	native(ctx context.Context, t *model.EntityType, wanted string) (string, error)
	addColumn(ctx context.Context, t *model.EntityType, column *model.Property) error
	alterColumn(ctx context.Context, a *alteration) error
	dropColumn(ctx context.Context, p *model.Property) error
	dropIndex(ctx context.Context, t *model.EntityType, index *model.Index) error
	dropTypes(ctx context.Context, types []*model.EntityType) error
	// withoutTriggers does work that the table's own triggers should not take for somebody's edit.
	withoutTriggers(ctx context.Context, t *model.EntityType, work func() error) error
}

// NewEditor returns an editor of the schema that m describes. read gives the
// model as it is in the transaction, with the design as far as it has come.
func NewEditor(tx store.Tx, m *model.Model, read func(context.Context) (*model.Model, error), allowDataLoss bool) *Editor {
	e := &Editor{tx: tx, allowLoss: allowDataLoss, read: read, model: m, drifts: map[string]drift{}, made: map[string]bool{}, textIndexed: map[string]bool{}}
	e.engine = [...]engine{store.SQLite: sqlite{e}, store.Postgres: postgres{e}}[m.Dialect]
	return e
}

// ExpectRetyping says that a property will change its type. Said before all other
// work, it keeps PostgreSQL's readers out of a deadlock with that.
func (e *Editor) ExpectRetyping(ctx context.Context) error { return e.engine.fence(ctx) }

// Type finds an entity type as it is now.
func (e *Editor) Type(ctx context.Context, name string) (*model.EntityType, error) {
	return e.find(ctx, name, unchanged)
}

// find returns a type that has drifted no further than the caller can bear.
func (e *Editor) find(ctx context.Context, name string, bearable drift) (*model.EntityType, error) {
	if t := e.model.Type(name, nil); t == nil || e.drifts[t.Name] > bearable {
		if err := e.refresh(ctx); err != nil {
			return nil, err
		}
	}
	t, missing := e.schema().Type(name)
	if missing != nil {
		return nil, missing
	}
	return t, nil
}

func (e *Editor) schema() expr.Schema { return expr.Schema{Model: e.model, Sight: expr.Everything{}} }

func (e *Editor) refresh(ctx context.Context) (err error) {
	if len(e.drifts) > 0 {
		e.model, err = e.read(ctx)
		clear(e.drifts)
		clear(e.made)
	}
	return err
}

func (e *Editor) moved(t *model.EntityType, by drift) { e.drifts[t.Name] = max(e.drifts[t.Name], by) }

// Finish makes the text indexes that were asked for, or that the changes have outdated.
func (e *Editor) Finish(ctx context.Context) error {
	if len(e.textIndexed) == 0 {
		return nil
	}
	if err := e.refresh(ctx); err != nil {
		return err
	}
	for _, t := range e.model.Types {
		if e.textIndexed[t.Name] && textindex.StateOf(e.model, t) != textindex.Current {
			if err := e.makeTextIndex(ctx, t); err != nil {
				return err
			}
		}
	}
	return nil
}

// exec runs statements and reports them.
func (e *Editor) exec(ctx context.Context, statements ...string) error {
	e.Statements = append(e.Statements, statements...)
	return e.run(ctx, statements...)
}

// run sends statements one by one, since PostgreSQL prepares a whole batch before it runs any of it.
func (e *Editor) run(ctx context.Context, statements ...string) error {
	for _, sql := range statements {
		if err := e.tx.Query(ctx, store.Statement{SQL: sql}); err != nil {
			return err
		}
	}
	return nil
}

// statement takes SQL with PostgreSQL's placeholders, and no other dollar signs.
func (e *Editor) statement(sql string, args ...value.Value) store.Statement {
	if e.tx.Dialect() == store.SQLite {
		sql = strings.ReplaceAll(sql, "$", "?")
	}
	return store.Statement{SQL: sql, Args: args}
}

func rows(ctx context.Context, q store.Querier, sql string, args ...value.Value) (all [][]value.Value, err error) {
	err = q.Query(ctx, store.Statement{SQL: sql, Args: args, Row: func(row []value.Value) error {
		all = append(all, append([]value.Value(nil), row...))
		return nil
	}})
	return all, err
}

// texts returns the first cell of each row.
func texts(ctx context.Context, q store.Querier, sql string, args ...value.Value) (all []string, err error) {
	err = q.Query(ctx, store.Statement{SQL: sql, Args: args, Row: func(row []value.Value) error {
		all = append(all, row[0].Text)
		return nil
	}})
	return all, err
}

func (e *Editor) count(ctx context.Context, t *model.EntityType, condition string) (int64, error) {
	found, err := rows(ctx, e.tx, "SELECT count(*) FROM "+t.Table+" WHERE "+condition)
	if err != nil {
		return 0, err
	}
	return found[0][0].Int, nil
}

// every is the condition that all rows meet.
const every = "1 = 1"

// affect reports what is done to some entities, if there are any.
func (e *Editor) affect(element string, entities int64, format string, args ...any) {
	if entities > 0 {
		e.Effects = append(e.Effects, abi.Effect{Element: element, What: fmt.Sprintf(format, args...), Entities: entities})
	}
}

// lose reports a loss of data in some entities, if there are any, and refuses it unless that is allowed.
func (e *Editor) lose(element string, entities int64, format string, args ...any) error {
	if entities == 0 {
		return nil
	}
	what := fmt.Sprintf(format, args...)
	e.Effects = append(e.Effects, abi.Effect{Element: element, What: what, Entities: entities, Loss: true})
	if e.allowLoss {
		return nil
	}
	return conflict("a dry run lists all that would be lost; to accept that, repeat the call with allow_data_loss: true",
		"%s would lose data in %s: %s", element, plural(entities), what)
}

func plural(entities int64) string {
	if entities == 1 {
		return "1 entity"
	}
	return fmt.Sprint(entities, " entities")
}

func effect(element, what string) abi.Effect { return abi.Effect{Element: element, What: what} }

// between does work between two lists of statements that are not worth reporting.
func (e *Editor) between(ctx context.Context, before []string, work func() error, after []string) error {
	if err := e.run(ctx, before...); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return e.run(ctx, after...)
}
