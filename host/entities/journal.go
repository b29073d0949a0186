package entities

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/segmentio/encoding/json"

	"cellarer/host/database"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
)

// What a row of the history is about.
const (
	subjectEntity = "entity"
	// subjectSealed is a deleted entity that a share had closed to someone.
	// With the share gone, only admins may read its history.
	subjectSealed     = "sealed"
	subjectShare      = "share"
	subjectAttachment = "attachment"
)

func subjectOf(t *model.EntityType) string {
	switch t.Name {
	case rights.SharesTable:
		return subjectShare
	case database.AttachmentsTable:
		return subjectAttachment
	}
	return subjectEntity
}

// journal is the change that a transaction adds to the history.
type journal struct {
	id string
	// applied numbers the edits, and steps counts those that are recorded.
	applied, steps int64
	// closed says that the change's own row has been queued.
	closed bool
	// held are the cells of steps that have not been queued yet.
	held []value.Value
	// partial says that some of the change went unrecorded, so it cannot be undone.
	partial bool
	// shares says that the change touched a share.
	shares      bool
	previewSize int
}

// changeID is made of the time and chance, so it tells nothing of other changes.
func (j *journal) changeID() string {
	if j.id == "" {
		j.id = uuid.Must(uuid.NewV7()).String()
	}
	return j.id
}

// stateSQL is a statement on state tables, in each dialect.
type stateSQL [2]string

// state takes SQL with PostgreSQL's placeholders.
func state(sql string) stateSQL {
	return stateSQL{store.SQLite: strings.ReplaceAll(sql, "$", "?"), store.Postgres: sql}
}

func (s *session) statement(sql stateSQL, args ...value.Value) store.Statement {
	return store.Statement{SQL: sql[s.Model.Dialect], Args: args}
}

var (
	// insertSteps are the statements for some numbers of steps, the most first.
	insertSteps = []stepInsertion{insertionOf(together), insertionOf(7), insertionOf(1)}
	// insertChange comes last, while the rows are locked: so two changes of one row are numbered in their order.
	insertChange = state(intoChanges + "VALUES ($1, $2, $3, $4, $5, $6, $7)")
	raiseVersion = state("UPDATE " + database.PolicyTable + " SET version = version + 1")
)

const (
	stepColumns = 10
	// intoChanges takes the values of [writer.changeRow], of which changeTime is `at`.
	intoChanges = "INSERT INTO " + database.ChangesTable + " (id, at, actor, client, tool, undoes, partial) "
	changeTime  = 1
)

type stepInsertion struct {
	cells int
	sql   stateSQL
}

func insertionOf(rows int) stepInsertion {
	values := valueRows(rows, stepColumns, func(i int) string { return "$" + strconv.Itoa(i+1) })
	sql := state("INSERT INTO " + database.HistoryTable + " (change, step, subject, op, type, entity, locator, before, after, automatic) VALUES " + values)
	// A failure ends the whole write, so SQLite need not keep copies of pages to take back one statement.
	sql[store.SQLite] = strings.Replace(sql[store.SQLite], "INSERT", "INSERT OR FAIL", 1)
	return stepInsertion{rows * stepColumns, sql}
}

// queueStep holds a row of the history back until there are enough for one statement, or the journal is closed.
func (w *writer) queueStep(row ...value.Value) {
	j := &w.journal
	if j.held = append(j.held, row...); len(j.held) == together*stepColumns {
		w.queueHeld()
		j.held = make([]value.Value, 0, together*stepColumns)
	}
}

func (w *writer) queueHeld() {
	j := &w.journal
	for _, insert := range insertSteps {
		for ; len(j.held) >= insert.cells; j.held = j.held[insert.cells:] {
			w.queue = append(w.queue, w.statement(insert.sql, j.held[:insert.cells]...))
		}
	}
}

// record counts an edit that has been made, and queues its row of history.
func (w *writer) record(e *edit, after *found) error {
	if e.done != nil {
		e.done(after)
	}
	if err := w.recordTyped(e, after); err != nil {
		return err
	}
	latest, subject := cmp.Or(after, e.before), subjectOf(e.t)
	var was, is image
	// A value that its writer cannot see is recorded even where history is off.
	// An undo of an earlier change would otherwise tell whether they have guessed it.
	unseen := false
	switch e.action {
	case rights.Create:
		is = after.image
	case rights.Delete:
		was = e.before.image
	default:
		changed := after.image.differing(e.before.image)
		// That a value was left as it was would confirm a guess of it.
		for _, f := range e.values {
			if access := w.sight(e.t).Property(f.property); access.Shown && access.ShownIf == nil || slices.Contains(e.scripted, f.property) && slices.Contains(e.automatic, f.property) {
				continue
			}
			if unseen = true; !slices.Contains(changed, f.property) {
				changed = append(changed, f.property)
			}
		}
		was, is = e.before.image.only(changed), after.image.only(changed)
	}
	w.journal.shares = w.journal.shares || subject == subjectShare
	if subject == subjectEntity {
		if err := w.count(e, latest, was, is); err != nil {
			return err
		}
	}
	if e.sealed {
		subject = subjectSealed
	}
	owner := cmp.Or(e.owner, latest)
	switch {
	case w.dryRun || w.discarded || len(was)+len(is) == 0:
	case w.noHistory && !unseen, slices.Contains(w.snapshot.Policy.WithoutHistory, owner.t.Name):
		w.journal.partial = true
		w.dropFiles(e, after)
	default:
		w.journal.steps++
		w.queueStep(value.Text(w.journal.changeID()), value.Integer(e.step), value.Text(subject),
			value.Text(e.action.String()), value.Text(owner.t.Name), value.Text(owner.entity), owner.locator().encode(), was.encode(), is.encode(), e.encodeAutomatic(after))
		return nil
	}
	if subject == subjectAttachment && e.action == rights.Delete { // no undo can bring it back
		w.queue = append(w.queue, w.statement(deleteContent, was.named("id")))
	}
	return nil
}

func (w *writer) closeJournal() {
	j := &w.journal
	if w.queueHeld(); j.shares {
		w.queue = append(w.queue, w.statement(raiseVersion))
	}
	if !j.closed && (j.steps > 0 || !w.noHistory && !w.mayIdle && !j.partial) {
		w.queue = append(w.queue, w.statement(insertChange, w.changeRow()...))
	}
}

// changeRow also puts the change's id in the result.
func (w *writer) changeRow() []value.Value {
	j := &w.journal
	undoes := value.Value{}
	if w.undoes != "" {
		undoes = value.Text(w.undoes)
	}
	w.result.ChangeID = j.changeID()
	return []value.Value{value.Text(j.id), value.Integer(w.now.UnixMicro()), value.Text(w.Caller.User),
		value.Text(strings.ToValidUTF8(strings.ReplaceAll(w.Caller.Client, "\x00", ""), "")), value.Text(w.Tool), undoes, value.Bool(j.partial)}
}

// scriptedMember lists, among a step's automatic values, the properties that scripts have set. Whoever undoes
// the step may put those back. Unlike a trigger's, they are not set again then, so a later change of them is a conflict.
const scriptedMember = "_cellarer_scripted"

func (e *edit) encodeAutomatic(after *found) value.Value {
	encoded := e.unasked(after).encode()
	// One that the writer has named stays theirs to answer for, whatever a script has made of its value.
	scripted := slices.DeleteFunc(slices.Clone(e.scripted), func(p *model.Property) bool { return !slices.Contains(e.automatic, p) })
	if e.action != rights.Update || len(scripted) == 0 {
		return encoded
	}
	rest := "}"
	if !encoded.IsNull() {
		rest = "," + encoded.Text[1:]
	}
	return value.Text(string(appendValue([]byte(`{"`+scriptedMember+`":`), model.Names(scripted))) + rest)
}

// decodeScripted returns the properties that [edit.encodeAutomatic] has listed.
func decodeScripted(t *model.EntityType, encoded value.Value) (scripted []*model.Property, err error) {
	var members struct {
		Scripted []string `json:"_cellarer_scripted"`
	}
	if !encoded.IsNull() {
		err = json.Unmarshal([]byte(encoded.Text), &members)
	}
	return slices.DeleteFunc(slices.Clone(t.Properties), func(p *model.Property) bool { return !slices.Contains(members.Scripted, p.Name) }), err
}
