package database

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/identity"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// Sealer keeps the passwords of sources from whoever reads the catalog.
type Sealer interface {
	SealLocation(ctx context.Context, tx bun.Tx, database, location string) (string, error)
	OpenLocation(stored string) (string, error)
}

// Set is the databases of a catalog. It opens each on its first use.
type Set struct {
	catalog *store.Catalog
	sealer  Sealer
	home    string
	now     func() time.Time
	records store.Cached[map[string]*store.Database]

	mu   sync.Mutex
	open map[string]*Database
}

// Open returns the databases of a catalog. Those that Cellarer makes in SQLite lie under home.
func Open(ctx context.Context, catalog *store.Catalog, sealer Sealer, home string, now func() time.Time) (*Set, error) {
	if err := catalog.Migrate(ctx, "policy", policySteps...); err != nil {
		return nil, err
	}
	return &Set{catalog: catalog, sealer: sealer, home: home, now: now, open: map[string]*Database{}}, nil
}

// Of returns the database that a caller works in, and its record.
func (s *Set) Of(ctx context.Context, caller *identity.Caller) (*Database, *store.Database, error) {
	records, err := s.records.At(ctx, caller.CatalogVersion, s.loadRecords)
	if err != nil {
		return nil, nil, err
	}
	record := records[caller.Database]
	if record == nil {
		return nil, nil, abi.Errorf(abi.CodeUnavailable, "the database `%s` is not attached", caller.Database)
	}
	return s.database(record), record, nil
}

// loadRecords also closes the databases that have been detached or moved.
func (s *Set) loadRecords(ctx context.Context) (map[string]*store.Database, error) {
	list, err := store.Databases(ctx, s.catalog.DB)
	if err != nil {
		return nil, err
	}
	records := make(map[string]*store.Database, len(list))
	for _, record := range list {
		records[record.Name] = record
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, d := range s.open {
		if !d.is(records[name]) {
			s.retire(d)
		}
	}
	return records, nil
}

func (s *Set) database(record *store.Database) *Database {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.open[record.Name]
	if d != nil && d.is(record) {
		return d
	}
	if d != nil {
		s.retire(d)
	}
	d = newDatabase(s, record)
	s.open[record.Name] = d
	return d
}

// retire closes in the background, because closing waits for the calls in flight.
func (s *Set) retire(d *Database) {
	delete(s.open, d.record.Name)
	go func() { _ = d.close() }()
}

// Close closes every database.
func (s *Set) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.open {
		err = errors.Join(err, d.close())
	}
	clear(s.open)
	return err
}
