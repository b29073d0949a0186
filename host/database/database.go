package database

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"cellarer/host/expr"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

const (
	// schemaPatience is how long PostgreSQL's schema is trusted while no name
	// is missed. It has no version that is cheap enough to read on every request.
	schemaPatience = time.Second
	// mostAttempts bounds the retries of a request that keeps meeting changes.
	mostAttempts = 20
)

var errStale = abi.Errorf(abi.CodeUnavailable, "the schema or the rights keep changing").WithHint("try again")

var errStateless = abi.Errorf(abi.CodeUnavailable, "the source has lost Cellarer's own tables: it has been emptied or replaced").
	WithHint("the operator puts it back, or restarts the server to serve it as it is, with no rights or history")

// Database is one open database.
type Database struct {
	set    *Set
	record *store.Database
	// busy is held while the source is opened, read anew or closed.
	busy chan struct{}
	// remodelling is held while this node changes the model.
	remodelling chan struct{}
	source      store.Source
	closed      bool
	current     atomic.Pointer[Snapshot]
	// outcome has the model that this node's latest change ended with, to save reading it again.
	outcome atomic.Pointer[Snapshot]
}

// Snapshot is a database's model and rights at one time.
type Snapshot struct {
	Source store.Source
	Model  *model.Model
	Policy *rights.Policy
	Rights *rights.Rights

	policyText  string
	shares      []rights.ShareKind
	fingerprint string
	versions    versions
	read        time.Time
}

// versions are the numbers that say whether a snapshot still holds.
type versions struct{ catalog, epoch, schema, policy, design int64 }

func newDatabase(set *Set, record *store.Database) *Database {
	return &Database{set: set, record: record, busy: make(chan struct{}, 1), remodelling: make(chan struct{}, 1)}
}

func (d *Database) is(record *store.Database) bool {
	return record != nil && record.Location == d.record.Location && record.Writable == d.record.Writable && record.CreatedAt.Equal(d.record.CreatedAt)
}

// DesignVersion rises with each change of the model that Cellarer makes.
func (s *Snapshot) DesignVersion() int64 { return s.versions.design }

// Guard returns the statements that must come first in every transaction that
// relies on the snapshot. They fail if it is out of date. Sent along with the
// work, they cost no round trip.
func (s *Snapshot) Guard() []store.Statement {
	return s.versions.statements(s.Source, func(have *int64, found int64) error {
		if *have != found {
			return errStale
		}
		return nil
	})
}

func (v *versions) statements(source store.Source, see func(have *int64, found int64) error) []store.Statement {
	statements := make([]store.Statement, 0, 5)
	if source.Dialect() == store.SQLite {
		statements = append(statements, store.Statement{SQL: "PRAGMA schema_version", Row: func(row []value.Value) error { return see(&v.schema, row[0].Int) }})
	}
	if source.Bun() != nil {
		// To a transaction that began before PostgreSQL rewrote a table, this one too looks empty.
		statements = append(statements, store.Statement{SQL: "SELECT coalesce(max(version), -1), max(design) FROM " + PolicyTable, Row: func(row []value.Value) error {
			return cmp.Or(see(&v.policy, row[0].Int), see(&v.design, row[1].Int))
		}})
	}
	return statements
}

// Use calls use with the snapshot that is kept, and again with a newer one if
// its guard fails, or if use fails in a way that a newer one might mend.
func (d *Database) Use(ctx context.Context, caller *identity.Caller, use func(*Snapshot) error) (err error) {
	snapshot := d.current.Load()
	if snapshot == nil || d.isDue(snapshot, caller) {
		if snapshot, err = d.refresh(ctx); err != nil {
			return err
		}
	}
	for attempt := 1; ; attempt++ {
		if err = use(snapshot); err == nil || !mayBeStale(err) || attempt == mostAttempts {
			return err
		}
		newer, failed := d.refresh(ctx)
		if failed != nil {
			return failed
		}
		if newer.Rights == snapshot.Rights && !errors.Is(err, errStale) {
			return err
		}
		snapshot = newer
	}
}

// Now returns a snapshot that is current, for work that runs no guard.
func (d *Database) Now(ctx context.Context) (*Snapshot, error) { return d.refresh(ctx) }

func (d *Database) isDue(s *Snapshot, caller *identity.Caller) bool {
	if d.outcome.Load() != nil { // a write that is tried on the old model would use up a number of its key's sequence
		return true
	}
	if !d.record.Writable && s.versions.catalog < caller.CatalogVersion {
		return true
	}
	if s.Source.Dialect() == store.Postgres {
		return time.Since(s.read) > schemaPatience
	}
	epoch, err := s.Source.Epoch()
	return err != nil || epoch != s.versions.epoch
}

func mayBeStale(err error) bool {
	if fault, ok := errors.AsType[*store.Fault](err); ok {
		return fault.Cause == store.CauseSchema || fault.Cause == store.CauseDenied
	}
	known, ok := errors.AsType[*abi.Error](err)
	return ok && (known == errStale || known.Code == abi.CodeInvalid || known.Code == abi.CodeNotFound || known.Code == abi.CodeForbidden)
}

// refresh returns a snapshot that was read after it was called. It keeps the
// parts that have not changed.
func (d *Database) refresh(ctx context.Context) (*Snapshot, error) {
	asked := time.Now()
	select {
	case d.busy <- struct{}{}:
		defer func() { <-d.busy }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var next Snapshot
	if kept := d.current.Load(); kept != nil {
		if next = *kept; kept.read.After(asked) {
			return kept, nil
		}
	}
	next.read = time.Now()
	if err := d.connect(ctx); err != nil {
		return nil, err
	}
	next.Source = d.source
	if err := d.update(ctx, &next); err != nil {
		return nil, err
	}
	if d.current.Swap(&next) == nil && d.record.Writable {
		d.source.Bun().SetMaxIdleConns(0) // from here on the state is seldom read, and a thousand idle connections are dear
	}
	return &next, nil
}

// update reads the versions before what they stand for, so that a change in
// between is found by the next guard.
func (d *Database) update(ctx context.Context, s *Snapshot) (err error) {
	old := *s
	if s.versions, err = d.readVersions(ctx); err != nil {
		return err
	}
	replaced := s.versions.epoch != old.versions.epoch && d.record.Writable
	// A change of the model deletes the shares of what it deletes.
	policyChanged := old.Policy == nil || s.versions.policy != old.versions.policy || s.versions.design != old.versions.design || replaced
	if policyChanged {
		if err = d.readPolicy(ctx, s); err != nil {
			return err
		}
	}
	if s.Source.Dialect() == store.Postgres || s.versions.schema != old.versions.schema || s.versions.epoch != old.versions.epoch {
		if s.fingerprint, err = model.Fingerprint(ctx, s.Source); err != nil {
			return err
		}
	}
	if s.fingerprint != old.fingerprint {
		s.Source.SchemaChanged()
	}
	atHand := []*Snapshot{&old, d.outcome.Swap(nil)}
	if replaced {
		atHand = nil
	}
	switch s.Model, err = d.modelFor(ctx, s, atHand); {
	case err != nil:
	case s.Policy != old.Policy || s.Model != old.Model:
		s.Rights = rights.Bind(s.Model, s.Policy, s.shares)
	case policyChanged:
		s.Rights = old.Rights.WithShares(s.shares)
	}
	return err
}

// modelFor takes what it can from snapshots at hand: the whole model, or else its design.
func (d *Database) modelFor(ctx context.Context, s *Snapshot, atHand []*Snapshot) (_ *model.Model, err error) {
	var design *model.Design
	for _, other := range atHand {
		if other == nil || other.Model == nil || other.versions.design != s.versions.design {
			continue
		}
		if design = other.Model.Design; other.fingerprint == s.fingerprint && slices.Equal(other.Policy.Revealed, s.Policy.Revealed) {
			return other.Model, nil
		}
	}
	if design == nil {
		if design, err = d.readDesign(ctx); err != nil {
			return nil, err
		}
	}
	return readModel(ctx, s.Source, design, s.Policy)
}

func readModel(ctx context.Context, source store.Reader, design *model.Design, policy *rights.Policy) (*model.Model, error) {
	m, err := model.Read(ctx, source, design, func(p *model.Property) bool {
		return slices.Contains(policy.Revealed, rights.PropertyName{Type: p.Owner.Name, Property: p.Name})
	})
	if err == nil {
		expr.CheckDesign(m)
	}
	return m, err
}

func (d *Database) readVersions(ctx context.Context) (v versions, err error) {
	if !d.record.Writable {
		if v.catalog, err = d.set.catalog.Version(ctx); err != nil {
			return v, err
		}
		if v.policy, v.design, err = d.stateVersions(ctx); err != nil {
			return v, err
		}
	}
	if v.epoch, err = d.source.Epoch(); err != nil {
		return v, err
	}
	err = d.source.Query(ctx, v.statements(d.source, func(have *int64, found int64) error { *have = found; return nil })...)
	if fault, ok := errors.AsType[*store.Fault](err); ok && fault.Cause == store.CauseSchema {
		return v, errStateless
	}
	return v, err
}

func (d *Database) connect(ctx context.Context) error {
	if d.closed {
		return abi.Errorf(abi.CodeUnavailable, "the database `%s` has been closed", d.record.Name).WithHint("try again")
	}
	if d.source != nil {
		return nil
	}
	location, err := d.set.sealer.OpenLocation(d.record.Location)
	if err != nil {
		return err
	}
	source, err := store.Open(ctx, location, d.record.Writable)
	if err != nil {
		return err
	}
	if d.record.Writable {
		if err := migrateState(ctx, source.Bun()); err != nil {
			return errors.Join(err, source.Close())
		}
	}
	d.source = source
	return nil
}

func (d *Database) close() error {
	d.busy <- struct{}{}
	defer func() { <-d.busy }()
	if d.closed = true; d.source == nil {
		return nil
	}
	return d.source.Close()
}
