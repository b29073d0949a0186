package kv

import (
	"cmp"
	"context"
	"time"

	"github.com/uptrace/bun"
	"golang.org/x/sync/semaphore"

	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// The limits of a key, of a value in JSON, and of a page of keys.
const (
	MaxKeySize   = 512
	MaxValueSize = 256 << 10
	MaxPage      = 1000
)

// Quota bounds one space. Keys count towards Bytes.
type Quota struct {
	Entries, Bytes int64
}

// DefaultQuota is that of a server.
var DefaultQuota = Quota{Entries: 10_000, Bytes: 16 << 20}

// Space is the part of the store that one plugin has in one database.
type Space struct {
	Database string `bun:",pk"`
	Plugin   string `bun:",pk"`
}

func (s Space) where(q bun.QueryBuilder) bun.QueryBuilder {
	return q.Where("database = ? AND plugin = ?", s.Database, s.Plugin)
}

// spaceRow is locked by each write, and saves it from adding up the entries.
type spaceRow struct {
	bun.BaseModel `bun:"table:kv_spaces,alias:space"`
	Space

	Entries int64 `bun:",notnull"`
	Bytes   int64 `bun:",notnull"`
	// Writes numbers the versions.
	Writes int64 `bun:",notnull"`
}

// entryRow has its key as bytes, which both engines sort alike.
type entryRow struct {
	bun.BaseModel `bun:"table:kv_entries"`
	Space

	Key     []byte `bun:",pk"`
	Version int64  `bun:",notnull"`
	// Expires is in Unix milliseconds.
	Expires int64  `bun:",notnull"`
	Value   []byte `bun:",notnull"`
}

// Store is the key-value store in a catalog. It is safe for concurrent use.
type Store struct {
	db    *bun.DB
	quota Quota
	now   func() time.Time
	// writing makes writes queue here, in order. Queueing in the catalog, one
	// plugin's could take every connection that the server has to it.
	writing *semaphore.Weighted
}

// Open prepares the store's tables.
func Open(ctx context.Context, catalog *store.Catalog, quota Quota, now func() time.Time) (*Store, error) {
	return &Store{catalog.DB, quota, now, semaphore.NewWeighted(1)}, catalog.Migrate(ctx, "kv", createTables)
}

func createTables(ctx context.Context, tx bun.Tx) error {
	_, err := tx.NewCreateTable().Model((*spaceRow)(nil)).ForeignKey("(database) REFERENCES databases (name) ON DELETE CASCADE").Exec(ctx)
	if err == nil {
		_, err = tx.NewCreateTable().Model((*entryRow)(nil)).
			ForeignKey("(database, plugin) REFERENCES kv_spaces (database, plugin) ON DELETE CASCADE").Exec(ctx)
	}
	if err == nil {
		_, err = tx.NewCreateIndex().Model((*entryRow)(nil)).Index("kv_entries_expires").Column("database", "plugin", "expires").Exec(ctx)
	}
	return err
}

// Forget deletes the spaces that where picks by their plugin and database.
func Forget(ctx context.Context, tx bun.Tx, where func(bun.QueryBuilder) bun.QueryBuilder) error {
	_, err := tx.NewDelete().Model((*spaceRow)(nil)).ApplyQueryBuilder(where).Exec(ctx)
	return err
}

// Get returns what a key holds.
func (s *Store) Get(ctx context.Context, space Space, in abi.KVKey) (abi.KVEntry, error) {
	if err := checkKey(in.Key); err != nil {
		return abi.KVEntry{}, err
	}
	return get(ctx, s.db, space, in.Key, s.now())
}

func get(ctx context.Context, db bun.IDB, space Space, key string, now time.Time) (abi.KVEntry, error) {
	var rows []entryRow
	err := db.NewSelect().Model(&rows).ApplyQueryBuilder(space.where).Where("key = ? AND expires > ?", []byte(key), now.UnixMilli()).Scan(ctx)
	if err != nil || len(rows) == 0 {
		return abi.KVEntry{}, err
	}
	return abi.KVEntry{Found: true, Value: rows[0].Value, Version: rows[0].Version}, nil
}

// List returns a page of keys.
func (s *Store) List(ctx context.Context, space Space, in abi.KVList) (abi.KVKeys, error) {
	if in.Limit < 0 || in.Limit > MaxPage || max(len(in.Prefix), len(in.After)) > MaxKeySize {
		return abi.KVKeys{}, abi.Errorf(abi.CodeInvalid, "`limit` is at most %d, and `prefix` and `after` have at most %d bytes", MaxPage, MaxKeySize)
	}
	limit := cmp.Or(in.Limit, MaxPage)
	var rows []entryRow
	// No byte of UTF-8 is 0xff, so that ends the range of a prefix.
	err := s.db.NewSelect().Model(&rows).Column("key").ApplyQueryBuilder(space.where).
		Where("key >= ? AND key < ? AND expires > ?", []byte(max(in.Prefix, in.After+"\x00")), []byte(in.Prefix+"\xff"), s.now().UnixMilli()).
		Order("key").Limit(int64(limit) + 1).Scan(ctx)
	page := abi.KVKeys{Keys: []string{}, Truncated: len(rows) > limit}
	for _, row := range rows[:min(len(rows), limit)] {
		page.Keys = append(page.Keys, string(row.Key))
	}
	return page, err
}

func checkKey(key string) error {
	if key == "" || len(key) > MaxKeySize {
		return abi.Errorf(abi.CodeInvalid, "a key has 1 to %d bytes, not %d", MaxKeySize, len(key))
	}
	return nil
}
