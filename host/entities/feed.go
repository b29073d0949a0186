package entities

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"strings"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/store"
	"cellarer/host/value"
)

// place is where an entry stands in the feed.
type place struct{ position, step int64 }

// mark is the history's cursor. It names an entry that its caller has seen. The
// entry's place would tell how many hidden ones came before.
type mark struct {
	Change string `json:"c"`
	Type   string `json:"t"`
	Entity string `json:"e"`
	// Kind is the entry's subject and op, and Property one that an update showed.
	Kind     string `json:"k"`
	Property string `json:"p,omitempty"`
	// Earlier counts the change's earlier entries that are alike in all that, and so were shown too.
	Earlier int64 `json:"n"`

	step int64
}

// feedStart is the cursor before all entries.
const feedStart = "start"

// ofMark keeps the engines from looking through all the steps of a large change: || ” hides that index.
const ofMark = " FROM " + database.HistoryTable + " h JOIN " + database.ChangesTable + " c ON c.id = $1 WHERE h.change || '' = c.id AND h.type = $2 AND h.entity = $3" +
	" AND h.subject || h.op = $5 AND ($6 = '' OR replace(h.before, $6, '') <> h.before)"

var (
	countEarlier = state("SELECT count(*)" + ofMark + " AND h.step < $4")
	findMark     = state("SELECT coalesce(c.position, c.serial), h.step" + ofMark + " ORDER BY h.step LIMIT 1 OFFSET $4")
)

// placedAtOnce keeps what a call has done of a long backlog when it runs out of time.
const placedAtOnce = 50_000

// placeNewChanges numbers the changes that have been committed since it last ran, and counts them.
const placeNewChanges = `WITH n AS (
		SELECT serial, (SELECT coalesce(max(position), 0) FROM ` + database.ChangesTable + `) + row_number() OVER (ORDER BY serial) AS position
		FROM (SELECT serial FROM ` + database.ChangesTable + ` WHERE position IS NULL ORDER BY position, serial LIMIT $1) unplaced),
	placed AS (UPDATE ` + database.ChangesTable + ` c SET position = n.position FROM n WHERE c.serial = n.serial)
	SELECT count(*) FROM n`

// placeChanges makes the feed's order. SQLite has one writer, so its serial
// numbers are in the order of commits. PostgreSQL's are not: a change may
// commit after one with a higher number has been read. So readers number what
// has been committed, one after another, and writers never wait for each other.
func (h *history) placeChanges(ctx context.Context) (err error) {
	if h.Model.Dialect != store.Postgres {
		return nil
	}
	more := true
	lock := store.Statement{SQL: "SELECT pg_advisory_xact_lock('" + database.ChangesTable + "'::regclass::oid::int8)"}
	place := store.Statement{SQL: placeNewChanges, Args: []value.Value{value.Integer(placedAtOnce)}, Row: func(cells []value.Value) error {
		more = cells[0].Int == placedAtOnce
		return nil
	}}
	for err == nil && more {
		err = h.snapshot.Source.Write(ctx, func(tx store.Tx) error {
			tx.Later(lock, place)
			return nil
		})
	}
	return err
}

func (h *history) markStatement(sql stateSQL, m *mark, last int64, row func([]value.Value)) store.Statement {
	member := ""
	if m.Property != "" {
		member = string(expr.AppendString(nil, m.Property)) + ":"
	}
	statement := h.statement(sql, value.Text(m.Change), value.Text(m.Type), value.Text(m.Entity), value.Integer(last), value.Text(m.Kind), value.Text(member))
	statement.Row = func(cells []value.Value) error {
		row(cells)
		return nil
	}
	return statement
}

var errFeedCursor = invalid("give the next_cursor of an earlier call, or none to begin at the start", "this is no cursor of this history")

func (h *history) resolveCursor(ctx context.Context) (at *place, err error) {
	if h.args.Cursor == "" || h.args.Cursor == feedStart {
		return nil, nil
	}
	var m mark
	encoded, err := base64.RawURLEncoding.DecodeString(h.args.Cursor)
	if err != nil || json.Unmarshal(encoded, &m) != nil || m.Earlier < 0 || strings.Contains(m.Change+m.Type+m.Entity+m.Kind, "\x00") {
		return nil, errFeedCursor
	}
	err = h.session.read(ctx, h.markStatement(findMark, &m, m.Earlier, func(cells []value.Value) { at = &place{cells[0].Int, cells[1].Int} }))
	if err == nil && at == nil {
		return nil, errFeedCursor
	}
	return at, err
}

// nextCursor is never empty, so that a reader who has reached the end can come back for more.
func (h *history) nextCursor(ctx context.Context) (string, error) {
	if h.last == nil {
		return cmp.Or(h.args.Cursor, feedStart), nil
	}
	err := h.session.read(ctx, h.markStatement(countEarlier, h.last, h.last.step, func(cells []value.Value) { h.last.Earlier = cells[0].Int }))
	return base64.RawURLEncoding.EncodeToString(appendValue(nil, h.last)), err
}
