package collections

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/identity"
	"cellarer/host/store"
)

// Options are what a Set needs.
type Options struct {
	Catalog *store.Catalog
	Home    string
	Logger  *slog.Logger
	Now     func() time.Time
}

// Set is all collections of a server.
type Set struct {
	options Options
	// indexes is the folder that holds a folder for each index.
	indexes string
	cached  store.Cached[Shelf]

	mu        sync.Mutex
	followers map[string]*follower

	// open ends with Close.
	open      context.Context
	stop      context.CancelFunc
	following sync.WaitGroup
}

// Open prepares the catalog. It opens no index.
func Open(ctx context.Context, options Options) (*Set, error) {
	if err := options.Catalog.Migrate(ctx, "collections", createTable, createCopies); err != nil {
		return nil, err
	}
	s := &Set{options: options, indexes: filepath.Join(options.Home, "knowledge"), followers: map[string]*follower{}}
	s.open, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	return s, nil
}

func createTable(ctx context.Context, tx bun.Tx) error {
	_, err := tx.NewCreateTable().Model((*Collection)(nil)).
		ForeignKey(`("database") REFERENCES databases (name) ON DELETE CASCADE`).Exec(ctx)
	return err
}

// Close stops indexing and closes the indexes.
func (s *Set) Close() {
	s.stop()
	s.following.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.followers {
		f.close()
	}
}

// For returns the collections that a caller may read.
func (s *Set) For(ctx context.Context, caller *identity.Caller) (Shelf, error) {
	all, err := s.cached.At(ctx, caller.CatalogVersion, s.load)
	return all.where(func(c Collection) bool { return c.readableBy(caller) }), err
}

// All returns every collection, for whoever runs the server.
func (s *Set) All(ctx context.Context) (Shelf, error) {
	version, err := s.options.Catalog.Version(ctx)
	if err != nil {
		return Shelf{}, err
	}
	return s.cached.At(ctx, version, s.load)
}

// load reads the catalog, and lets go of the collections that have left it.
func (s *Set) load(ctx context.Context) (Shelf, error) {
	// Listed first, so that the index of a collection added meanwhile is not
	// taken for an orphan. The folder is missing until something is indexed.
	onDisk, _ := os.ReadDir(s.indexes)
	collections, err := recorded(ctx, s.options.Catalog.DB)
	if err != nil {
		return Shelf{}, err
	}
	collections = append(collections, manual)

	s.mu.Lock()
	defer s.mu.Unlock()
	for id, f := range s.followers {
		if !slices.ContainsFunc(collections, func(c Collection) bool { return c.ID == id }) {
			f.close()
			delete(s.followers, id)
		}
	}
	volumes := make([]volume, len(collections))
	for i, c := range collections {
		if s.followers[c.ID] == nil {
			s.followers[c.ID] = newFollower(c, filepath.Join(s.indexes, c.ID), &s.options)
		}
		volumes[i] = volume{c, s.followers[c.ID]}
	}
	for _, entry := range onDisk {
		if s.followers[entry.Name()] == nil && isID(entry.Name()) {
			_ = os.RemoveAll(filepath.Join(s.indexes, entry.Name())) // What is still in use goes next time.
		}
	}
	return Shelf{volumes}, nil
}

func recorded(ctx context.Context, db bun.IDB) ([]Collection, error) {
	var collections []Collection
	err := db.NewSelect().Model(&collections).Order("name", "database").Scan(ctx)
	return collections, err
}
