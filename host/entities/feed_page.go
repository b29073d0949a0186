package entities

import (
	"context"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// entryFilter is what a call asks of an entry's change, c, and of its step, h.
type entryFilter struct{ changes, steps []string }

// fewEntries is how many entries are sorted for a page, rather than looked for among all changes.
const fewEntries = 10_000

var hasManyEntries = state("SELECT 1 FROM " + database.HistoryTable + " WHERE type = $1 LIMIT 1 OFFSET $2")

// chooseRoute decides what the engines, without statistics, cannot. Sorting all
// of a busy type's entries for each page would make reading them quadratic.
func (h *history) chooseRoute(ctx context.Context, types []*model.EntityType) error {
	if h.byEntity = h.args.Type != ""; !h.byEntity || h.args.ID != nil {
		return nil
	}
	probe := h.statement(hasManyEntries, value.Text(types[0].Name), value.Integer(fewEntries))
	probe.Row = func([]value.Value) error {
		h.byEntity = false
		return nil
	}
	return h.session.read(ctx, probe)
}

// readFrom adds to the page the entries after a place. It returns the place that it reached, and whether there may be more.
func (h *history) readFrom(ctx context.Context, q *expr.Query, filter entryFilter, sight string, from *place) (reached *place, more bool, err error) {
	position, later := positionOf(q), " > "
	if h.args.NewestFirst {
		later = " < "
	}
	// Going on inside a change is a statement of its own, so that both can follow an index.
	ranges := [][2]string{{position + " IS NOT NULL", expr.True}}
	if from != nil {
		at := q.Integer(from.position)
		ranges = [][2]string{{position + " = " + at, "h.step" + later + q.Integer(from.step)}, {position + later + at, expr.True}}
	}
	batch, rows := h.page.limit-h.page.items+1, 0
	var statements []store.Statement
	for _, within := range ranges {
		statement := q.Statement(h.entries(q, expr.All(expr.All(filter.changes...), within[0]), expr.All(expr.All(filter.steps...), within[1]), sight, batch))
		statement.Needless = func() bool { return rows >= batch }
		statement.Row = func(cells []value.Value) error {
			if rows++; rows > batch || h.page.more {
				return nil
			}
			reached = &place{cells[6].Int, cells[8].Int}
			return h.add(cells)
		}
		statements = append(statements, statement)
	}
	err = h.session.read(ctx, statements...)
	return reached, rows >= batch, err
}

func positionOf(q *expr.Query) string { return q.Pick("c.serial", "c.position") }

// entries returns the SQL for what [history.add] reads, with the order of its joins fixed.
func (h *history) entries(q *expr.Query, ofChange, ofStep, sight string, limit int) string {
	const changes, steps = database.ChangesTable + " c", database.HistoryTable + " h"
	direction := ""
	if h.args.NewestFirst {
		direction = " DESC"
	}
	seen, atMost := sight+" IS NOT NULL", limitClause(q, limit, 0)
	var from string
	switch where := " WHERE " + expr.All("h.change = c.id", ofChange, ofStep, seen); {
	case h.byEntity && q.Postgres():
		from = steps + ", LATERAL (SELECT * FROM " + changes + " WHERE c.id = h.change OFFSET 0) c" + where
	case h.byEntity:
		from = steps + " CROSS JOIN " + changes + where
	case q.Postgres():
		from = changes + ", LATERAL (SELECT * FROM " + steps + " WHERE " + expr.All("h.change = c.id", ofStep, seen) + " ORDER BY h.step" + direction + atMost + ") h WHERE " + ofChange
	default:
		from = changes + " CROSS JOIN " + steps + " INDEXED BY sqlite_autoindex_" + database.HistoryTable + "_1" + where
	}
	return "SELECT c.id, c.at, c.actor, c.client, c.tool, c.undoes, " + positionOf(q) + ", " + sight +
		", h.step, h.subject, h.op, h.type, h.entity, h.locator, h.before, h.after FROM " + from + " ORDER BY " + positionOf(q) + direction + ", h.step" + direction + atMost
}
