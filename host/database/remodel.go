package database

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/uptrace/bun"

	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
)

// Remodelling is a transaction that changes a database's schema, design and policy together.
type Remodelling struct {
	// Before is the model as the transaction found it.
	Before *model.Model
	// PolicyBefore is the policy as the transaction found it.
	PolicyBefore *rights.Policy
	// Tx runs DDL. It is nil for a read-only source.
	Tx     store.Tx
	Design *model.Draft
	Policy *rights.Policy
	// Record is kept in the history of the model.
	Record any
	// InCatalog, if it is set, does the catalog's part of the change, after all the rest.
	InCatalog func(context.Context, bun.Tx) error

	source  store.Reader
	outcome *Snapshot
}

// Model reads the model as the transaction has made it so far.
func (r *Remodelling) Model(ctx context.Context) (*model.Model, error) {
	return readModel(ctx, r.source, r.Design.Design(), r.Policy)
}

// Outcome is Model for when the design is to change no more. The next request finds it ready.
func (r *Remodelling) Outcome(ctx context.Context) (_ *model.Model, err error) {
	r.outcome = &Snapshot{Policy: r.Policy}
	if r.outcome.fingerprint, err = model.Fingerprint(ctx, r.source); err == nil {
		r.outcome.Model, err = r.Model(ctx)
	}
	return r.outcome.Model, err
}

// Remodel keeps all that change does, or none of it if it fails. Changes of one
// database, from whatever node, run one after another, each on the outcome of
// the last. change may be called more than once.
func (d *Database) Remodel(ctx context.Context, change func(*Remodelling) error) error {
	select {
	case d.remodelling <- struct{}{}:
		defer func() { <-d.remodelling }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for {
		snapshot, err := d.refresh(ctx)
		if err != nil {
			return err
		}
		r := remodeller{snapshot: snapshot, change: change}
		if d.record.Writable {
			err = r.inSource(ctx, d.set.catalog)
		} else {
			r.owner = d.record.Name
			err = r.inCatalog(ctx, d.set.catalog)
		}
		if err == nil && r.outcome != nil {
			r.outcome.versions.design = snapshot.versions.design + 1
			d.outcome.Store(r.outcome)
		}
		if !errors.Is(err, errStale) { // else another node came first
			return err
		}
	}
}

// remodeller is one attempt at a change, on one snapshot.
type remodeller struct {
	snapshot *Snapshot
	change   func(*Remodelling) error
	owner    string
	dialect  store.Dialect
	outcome  *Snapshot
	// catalogPart is that of the latest run.
	catalogPart func(context.Context, bun.Tx) error
}

// run reaches the state through home, which is the source's transaction or the catalog's.
func (r *remodeller) run(ctx context.Context, home store.Querier, dialect store.Dialect, tx store.Tx) error {
	r.dialect = dialect
	work := &Remodelling{Before: r.snapshot.Model, Tx: tx, Design: r.snapshot.Model.Design.Draft(), source: r.snapshot.Source}
	if tx != nil {
		work.source = tx
	}
	if err := home.Query(ctx, r.lock(work)...); err != nil {
		return err
	}
	if err := r.change(work); err != nil {
		return err
	}
	statements, err := r.save(work)
	if err != nil {
		return err
	}
	r.outcome, r.catalogPart = work.outcome, work.InCatalog
	return home.Query(ctx, statements...)
}

// lock takes the policy's row, and the policy from it. Shares raise the
// policy's version all the time, so the snapshot need not be current in that.
func (r *remodeller) lock(work *Remodelling) []store.Statement {
	raise := r.statement("UPDATE " + PolicyTable + " SET design = design + 1 WHERE owner = $1 RETURNING design, policy")
	raise.Row = func(row []value.Value) error {
		if row[0].Int != r.snapshot.versions.design+1 {
			return errStale
		}
		return errors.Join(json.Unmarshal([]byte(row[1].Text), &work.Policy), json.Unmarshal([]byte(row[1].Text), &work.PolicyBefore))
	}
	statements := []store.Statement{r.statement("INSERT INTO " + PolicyTable + " (owner, version, policy) VALUES ($1, 0, '{}') ON CONFLICT DO NOTHING"), raise}
	if work.Tx != nil && r.dialect == store.SQLite {
		statements = append(statements, r.snapshot.Guard()[0])
	}
	return statements
}

func (r *remodeller) save(work *Remodelling) (statements []store.Statement, err error) {
	encode := func(v any) value.Value {
		text, failed := json.Marshal(v)
		err = errors.Join(err, failed)
		return value.Text(string(text))
	}
	version := value.Integer(r.snapshot.versions.design + 1)
	for step, revision := range work.Design.Revisions() {
		kind, id := value.Text(string(revision.Key.Kind)), value.Text(revision.Key.ID)
		if revision.After == nil {
			statements = append(statements, r.statement("DELETE FROM _cellarer_design WHERE owner = $1 AND kind = $2 AND id = $3", kind, id))
			continue
		}
		statements = append(statements, r.statement("INSERT INTO _cellarer_design (owner, kind, id, born, step, body) VALUES ($1, $2, $3, $4, $5, $6) "+
			"ON CONFLICT (owner, kind, id) DO UPDATE SET body = excluded.body", kind, id, version, value.Integer(int64(step)), encode(revision.After)))
	}
	if policy := encode(work.Policy); policy.Text != encode(work.PolicyBefore).Text {
		statements = append(statements, r.statement("UPDATE "+PolicyTable+" SET version = version + 1, policy = $2 WHERE owner = $1", policy))
	}
	statements = append(statements, r.statement("INSERT INTO _cellarer_design_changes (owner, version, body) VALUES ($1, $2, $3)", version, encode(work.Record)))
	return statements, err
}

// statement takes SQL with PostgreSQL's placeholders, of which the first is the owner.
func (r *remodeller) statement(sql string, args ...value.Value) store.Statement {
	if r.dialect == store.SQLite {
		sql = strings.ReplaceAll(sql, "$", "?")
	}
	return store.Statement{SQL: sql, Args: append([]value.Value{value.Text(r.owner)}, args...)}
}
