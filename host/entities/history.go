package entities

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// Entry is what one change did to one entity, or to its shares or attachments.
type Entry struct {
	ChangeID string `json:"change_id"`
	At       string `json:"at"`
	Actor    string `json:"actor"`
	// Via is the client and the tool.
	Via    string `json:"via"`
	Undoes string `json:"undoes,omitempty"`
	abi.Revision
}

// belongingOps name what happened to a share or an attachment.
var belongingOps = map[[2]string]string{
	{subjectShare, abi.OpCreate}: "share", {subjectShare, abi.OpDelete}: "unshare",
	{subjectAttachment, abi.OpCreate}: "attach", {subjectAttachment, abi.OpDelete}: "detach",
}

// History is get_history.
func (s *Service) History(ctx context.Context, agent Agent, args *abi.GetHistory) (json.RawMessage, error) {
	limit, err := limitOf(args.Limit, defaultLimit, 0)
	if err != nil {
		return nil, err
	}
	return run(ctx, s, agent, func(s *session) (json.RawMessage, error) {
		h := &history{session: s, args: args, page: newPage("changes", limit)}
		if err := h.read(ctx); err != nil {
			return nil, err
		}
		next, err := h.nextCursor(ctx)
		if err != nil {
			return nil, err
		}
		h.page.endList()
		h.page.value("more", h.page.more)
		h.page.string("next_cursor", next)
		return h.page.end("the result was cut to fit; repeat the call with cursor set to next_cursor"), nil
	})
}

// history reads a page of the history.
type history struct {
	*session
	args *abi.GetHistory
	page *page
	// byEntity says that the entries are few, and are best found by their entities and then sorted.
	byEntity bool
	// last is the page's last entry.
	last *mark
}

func (h *history) read(ctx context.Context) error {
	q := h.query(nil)
	conditions, err := h.conditions(q)
	if err != nil || !h.record.Writable {
		return cmp.Or(err, q.Err(), h.session.read(ctx))
	}
	types := h.Types()
	if h.args.Type != "" {
		t, _ := h.Type(h.args.Type)
		types = []*model.EntityType{t}
	}
	sight := h.sightOfEntry(q, types)
	if err := cmp.Or(q.Err(), h.placeChanges(ctx)); err != nil {
		return err
	}
	if err := h.chooseRoute(ctx, types); err != nil {
		return err
	}
	at, err := h.resolveCursor(ctx)
	// An update of nothing but hidden properties is left out, so one statement may not fill the page.
	for more := true; err == nil && more && !h.page.more; {
		at, more, err = h.readFrom(ctx, q, conditions, sight, at)
	}
	return err
}

func (h *history) conditions(q *expr.Query) (conditions entryFilter, err error) {
	args := h.args
	if args.Type != "" || args.ID != nil {
		t, missing := h.Type(args.Type)
		if missing != nil {
			return conditions, missing
		}
		if conditions.steps = append(conditions.steps, "h.type = "+q.Text(t.Name)); args.ID != nil {
			conditions.steps = append(conditions.steps, "h.entity = "+q.IDAsText(t, args.ID))
		}
	}
	if args.Actor != "" {
		conditions.changes = append(conditions.changes, q.Pick("cl_lower", "lower")+"(c.actor) = "+q.Text(strings.ToLower(args.Actor)))
	}
	if args.ChangeID != "" {
		conditions.changes = append(conditions.changes, "c.id = "+q.Text(args.ChangeID))
	}
	for _, bound := range []struct{ name, text, operator string }{{"since", args.Since, " >= "}, {"until", args.Until, " <= "}} {
		if bound.text == "" {
			continue
		}
		moment, ok := value.ParseMoment(bound.text)
		if !ok {
			return conditions, invalid("write it as 2021-01-31 or 2021-01-31T14:30:00Z", "%s is not a date", bound.name)
		}
		if bound.name == "until" && !moment.HasClock {
			moment.Micros += value.Day - 1
		}
		conditions.changes = append(conditions.changes, "c.at"+bound.operator+q.Integer(moment.Micros))
	}
	if !h.Caller.Admin {
		conditions.steps = append(conditions.steps, "h.subject <> '"+subjectShare+"'")
	}
	return conditions, nil
}

// sightOfEntry returns SQL for the caller's sight of an entry's entity, which is
// null where they may not read it. An entity's history is as visible as the
// entity is now or, if it has been deleted, as it would be with its last values.
func (h *history) sightOfEntry(q *expr.Query, types []*model.EntityType) string {
	// end is null while the entry's entity lives, and its last image once it has
	// been deleted. It is empty if it was sealed, or its id has gone to another.
	// A deletion that was undone is no end, and neither is the undoing.
	const end = `(SELECT CASE WHEN n.op = 'delete' AND n.subject = 'entity' THEN n.before ELSE '' END
		FROM ` + database.HistoryTable + ` n JOIN ` + database.ChangesTable + ` m ON m.id = n.change
		WHERE n.type = h.type AND n.entity = h.entity AND n.subject IN ('entity', 'sealed') AND n.op IN ('create', 'delete')
			AND (m.serial > c.serial OR m.serial = c.serial AND (n.step > h.step OR n.step = h.step AND n.op = 'delete'))
			AND NOT EXISTS (SELECT 1 FROM ` + database.HistoryTable + ` r JOIN ` + database.ChangesTable + ` u ON u.id = r.change
				WHERE n.op = 'delete' AND r.type = n.type AND r.entity = n.entity AND r.op = 'create' AND r.subject = 'entity' AND u.undoes = m.id)
			AND NOT EXISTS (SELECT 1 FROM ` + database.ChangesTable + ` d WHERE n.op = 'create' AND d.id = m.undoes AND d.serial >= c.serial)
		ORDER BY m.serial, n.step LIMIT 1)`
	branches := []string{"WHEN " + expr.False + " THEN ''"}
	for _, t := range types {
		sight := "''"
		if !h.Caller.Admin {
			sight = "CASE WHEN e.image IS NULL THEN " + h.sightOfLiving(q, t) + " WHEN e.image <> '' THEN " + h.sightOfDeleted(q, t) + " END"
		}
		branches = append(branches, "WHEN h.type = "+q.Text(t.Name)+" THEN "+sight)
	}
	sight := "CASE " + strings.Join(branches, " ") + " END"
	if h.Caller.Admin {
		return sight
	}
	return "(SELECT " + sight + " FROM (SELECT " + end + " AS image LIMIT 1 OFFSET 0) e)"
}

func (h *history) sightOfLiving(q *expr.Query, t *model.EntityType) string {
	row := q.From(h.view, t)
	if len(t.Locator) == 0 {
		return "NULL"
	}
	return sightWhere(row, holds(row.Alias, t.Locator, func(i int) string { return imageMember(q, "h.locator", t.Locator[i]) }))
}

func (h *history) sightOfDeleted(q *expr.Query, t *model.EntityType) string {
	view := h.view.OfDeleted()
	if !view.Sees(t) {
		return "NULL"
	}
	// Its letters are for another view, which the mark in front says.
	return "'" + deletedMark + "' || " + sightWhere(q.FromTable(view, t, imageTable(q, t, "e.image")), expr.True)
}

const deletedMark = "d"

func sightWhere(row *expr.Row, condition string) string {
	sight, where := sightColumn(row), expr.All(condition, row.Readable())
	if sight == "('')" && row.Sight.Rows(row.Type) == nil {
		return sight
	}
	return "(SELECT " + sight + fromWhere(row, where) + " LIMIT 1)"
}

func (h *history) add(cells []value.Value) error {
	st, err := h.readStep(cells[8:])
	if err != nil || st == nil {
		return err
	}
	entry := Entry{ChangeID: cells[0].Text, At: instant(cells[1].Int), Actor: cells[2].Text, Via: cells[4].Text, Undoes: cells[5].Text,
		Revision: abi.Revision{Op: st.op, Type: st.owner.Name, ID: idOf(st.owner, st.entity)}}
	if client := cells[3].Text; client != "" {
		entry.Via = client + ": " + entry.Via
	}
	at := &mark{Change: entry.ChangeID, Type: st.owner.Name, Entity: st.entity, Kind: st.subject + st.op, step: st.number}
	if st.t != st.owner {
		entry.Op, entry.Before, entry.After = belongingOps[[2]string{st.subject, st.op}], st.describe(st.before), st.describe(st.after)
	} else {
		view := h.view
		letters, deleted := strings.CutPrefix(cells[7].Text, deletedMark)
		if deleted {
			view = view.OfDeleted()
		}
		// An admin is told that a credential has changed; others are told nothing of what they cannot see.
		onlyShown := st.op == abi.OpUpdate && !h.Caller.Admin
		before, first := reveal(view, st.t, st.before, letters, onlyShown)
		entry.Before = before
		if entry.After, _ = reveal(view, st.t, st.after, letters, onlyShown); onlyShown && first == nil {
			return nil
		}
		if onlyShown {
			at.Property = first.Name
		}
	}
	if h.page.addValue(entry) {
		h.last = at
	}
	return nil
}

// describe shows the image of a share or an attachment.
func (st *step) describe(im image) any {
	switch {
	case im == nil:
		return nil
	case st.subject == subjectShare:
		return shareOf(im)
	}
	return attachmentOf(im[2:].values())
}
