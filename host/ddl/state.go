package ddl

import (
	"context"
	"fmt"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
)

// State tables know a type or a property by its name alone, so a later namesake
// would inherit whatever was left in them.

func (e *Editor) forgetType(ctx context.Context, t *model.EntityType) error {
	for _, p := range t.Properties {
		if err := e.forgetProperty(ctx, p); err != nil {
			return err
		}
	}
	name := value.Text(t.Name)
	return e.tx.Query(ctx, append(e.forgetAttachments(name), e.statement("DELETE FROM "+rights.SharesTable+" WHERE type = $1", name))...)
}

// forgetProperty deletes what a counter or a file keeps outside its column. It must come before the history is changed.
func (e *Editor) forgetProperty(ctx context.Context, p *model.Property) error {
	switch p.Design.Type {
	case model.CounterType:
		return e.tx.Query(ctx, e.statement("DELETE FROM "+model.CountersTable+" WHERE property = $1", value.Text(idOf(p))))
	case model.FileType:
		return e.forgetFiles(ctx, p)
	default:
		return nil
	}
}

// forgetFiles also deletes the files that only history still names.
func (e *Editor) forgetFiles(ctx context.Context, p *model.Property) error {
	member, file := p.Name, "(%s::json ->> $2)::json"
	if e.tx.Dialect() == store.SQLite {
		member, file = expr.JSONPath(p.Name), "%s ->> $2"
	}
	statements := e.forgetAttachments(value.Text(idOf(p)))
	for _, image := range []string{"before", "after"} {
		statements = append(statements, e.statement("DELETE FROM "+database.ContentsTable+" WHERE id IN (SELECT "+fmt.Sprintf(file, image)+" ->> 'id' FROM "+
			database.HistoryTable+" WHERE type = $1 AND subject IN ('entity', 'sealed'))", value.Text(p.Owner.Name), value.Text(member)))
	}
	return e.tx.Query(ctx, statements...)
}

// forgetAttachments returns the statements that delete the attachments and the
// history that are kept under a name. A change that loses a step can no longer be undone.
func (e *Editor) forgetAttachments(name value.Value) []store.Statement {
	const attachments = " FROM " + database.AttachmentsTable + " WHERE type = $1"
	image := "coalesce(before, after)::json"
	// PostgreSQL would not let a content go before its attachment, and SQLite is not checking now.
	statements := []store.Statement{e.statement("WITH gone AS (DELETE"+attachments+" RETURNING id) DELETE FROM "+database.ContentsTable+" WHERE id IN (SELECT id FROM gone)", name)}
	if e.tx.Dialect() == store.SQLite {
		image = "coalesce(before, after)"
		statements = []store.Statement{e.statement("DELETE FROM "+database.ContentsTable+" WHERE id IN (SELECT id"+attachments+")", name), e.statement("DELETE"+attachments, name)}
	}
	return append(statements,
		e.statement("DELETE FROM "+database.ContentsTable+" WHERE id IN (SELECT "+image+" ->> 'id' FROM "+database.HistoryTable+" WHERE type = $1 AND subject = 'attachment')", name),
		e.statement("UPDATE "+database.ChangesTable+" SET partial = 1 WHERE id IN (SELECT change FROM "+database.HistoryTable+" WHERE type = $1)", name),
		e.statement("DELETE FROM "+database.HistoryTable+" WHERE type = $1", name))
}
