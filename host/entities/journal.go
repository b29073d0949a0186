package entities

import (
	"cmp"
	"slices"

	"strings"

	"github.com/google/uuid"

	"cellarer/host/database"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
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

const (
	// longestPreview is how many entities a dry run shows, and previewRoom in how many bytes.
	longestPreview, previewRoom = 10, 15_000
	// mostCreatedIDs is how many new entities' ids a result lists.
	mostCreatedIDs = 100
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
	id     string
	steps  int
	undoes string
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
	insertStep = state("INSERT INTO " + database.HistoryTable + " (change, step, subject, op, type, entity, locator, before, after) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)")
	// insertChange comes last, while the rows are locked: so two changes of one row are numbered in their order.
	insertChange = state("INSERT INTO " + database.ChangesTable + " (id, at, actor, client, tool, undoes, partial) VALUES ($1, $2, $3, $4, $5, $6, $7)")
	raiseVersion = state("UPDATE " + database.PolicyTable + " SET version = version + 1")
)

// record counts an edit that has been made, and queues its row of history.
func (w *writer) record(e *edit, after *found) error {
	if e.done != nil {
		e.done(after)
	}
	latest, subject := cmp.Or(after, e.before), subjectOf(e.t)
	var was, is image
	switch e.action {
	case rights.Create:
		is = after.image
	case rights.Delete:
		was = e.before.image
	default:
		changed := after.image.differing(e.before.image)
		was, is = e.before.image.only(changed), after.image.only(changed)
	}
	w.journal.shares = w.journal.shares || subject == subjectShare
	switch {
	case subject == subjectEntity:
		if err := w.count(e, latest, was, is); err != nil {
			return err
		}
	case subject == subjectAttachment && is != nil:
		is = is[:len(is)-1] // the content is kept when it is deleted, and only then
	}
	if e.sealed {
		subject = subjectSealed
	}
	owner := cmp.Or(e.owner, latest)
	switch {
	case w.dryRun || w.noHistory || len(was)+len(is) == 0:
	case slices.Contains(w.snapshot.Policy.WithoutHistory, owner.t.Name):
		w.journal.partial = true
	default:
		w.journal.steps++
		w.queue = append(w.queue, w.statement(insertStep, value.Text(w.journal.changeID()), value.Integer(int64(w.journal.steps)), value.Text(subject),
			value.Text(e.action.String()), value.Text(owner.t.Name), value.Text(owner.entity), owner.locator().encode(), was.encode(), is.encode()))
	}
	return nil
}

var errTooMany = abi.Errorf(abi.CodeLimit, "the call would change more than %d entities", MaxTouched).WithHint("split it into several")

func (w *writer) count(e *edit, latest *found, was, is image) error {
	r := w.result
	switch e.action {
	case rights.Create:
		if r.Created++; len(r.CreatedIDs) < mostCreatedIDs && !w.dryRun {
			r.CreatedIDs = append(r.CreatedIDs, latest.id())
		}
	case rights.Delete:
		r.Deleted++
	default:
		r.Updated++
	}
	if r.Created+r.Updated+r.Deleted > MaxTouched && !w.bulk {
		return errTooMany
	}
	if w.dryRun && len(r.Preview) < longestPreview && w.journal.previewSize < previewRoom {
		// A property shows only if it does on both sides of the change.
		sight := []byte(latest.sight)
		for i := 0; e.before != nil && i < len(sight); i++ {
			sight[i] = min(sight[i], e.before.sight[i])
		}
		before, _ := reveal(w.view, e.t, was, string(sight), e.action == rights.Update)
		after, _ := reveal(w.view, e.t, is, string(sight), e.action == rights.Update)
		w.journal.previewSize += len(before) + len(after)
		r.Preview = append(r.Preview, abi.Revision{Op: e.action.String(), Type: e.t.Name, ID: latest.id(), Before: before, After: after})
	}
	return nil
}

func (w *writer) closeJournal() {
	j := &w.journal
	if j.shares {
		w.queue = append(w.queue, w.statement(raiseVersion))
	}
	if w.noHistory || j.partial && j.steps == 0 {
		return
	}
	undoes := value.Value{}
	if j.undoes != "" {
		undoes = value.Text(j.undoes)
	}
	w.result.ChangeID = j.changeID()
	w.queue = append(w.queue, w.statement(insertChange, value.Text(j.id), value.Integer(w.now.UnixMicro()), value.Text(w.Caller.User),
		value.Text(strings.ToValidUTF8(strings.ReplaceAll(w.Caller.Client, "\x00", ""), "")), value.Text(w.Tool), undoes, value.Bool(j.partial)))
}
