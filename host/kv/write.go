package kv

import (
	"context"
	"math"
	"time"

	"github.com/uptrace/bun"

	"cellarer/sdk/abi"
)

// maxTTLSeconds is ten years.
const maxTTLSeconds = 10 * 366 * 24 * 60 * 60

// Set stores a value, and returns what the key held before.
func (s *Store) Set(ctx context.Context, space Space, in abi.KVSet) (abi.KVEntry, error) {
	switch {
	case len(in.Value) == 0:
		return abi.KVEntry{}, abi.Errorf(abi.CodeInvalid, "`value` is required")
	case len(in.Value) > MaxValueSize:
		return abi.KVEntry{}, abi.Errorf(abi.CodeLimit, "a value has at most %d bytes of JSON, not %d", MaxValueSize, len(in.Value))
	case in.TTLSeconds < 0 || in.TTLSeconds > maxTTLSeconds:
		return abi.KVEntry{}, abi.Errorf(abi.CodeInvalid, "`ttl_seconds` is between 0 and %d", maxTTLSeconds)
	}
	return s.replace(ctx, space, in.Key, func(ctx context.Context, w *write, before abi.KVEntry) error {
		if in.IfVersion != nil && *in.IfVersion != before.Version {
			return abi.Errorf(abi.CodeConflict, "the key `%s` has version %d, not %d", in.Key, before.Version, *in.IfVersion).
				WithHint("read it again, and repeat the write")
		}
		row := &entryRow{Space: space, Key: []byte(in.Key), Value: in.Value, Version: w.usage.Writes, Expires: math.MaxInt64}
		if in.TTLSeconds > 0 {
			row.Expires = w.now.Add(time.Duration(in.TTLSeconds) * time.Second).UnixMilli()
		}
		w.usage.Entries++
		w.usage.Bytes += int64(len(row.Key) + len(row.Value))
		if w.usage.Entries > s.quota.Entries || w.usage.Bytes > s.quota.Bytes {
			return abi.Errorf(abi.CodeLimit, "the plugin's store is full: it holds %d keys and %d bytes in a database", s.quota.Entries, s.quota.Bytes).
				WithHint("delete keys, or give them a `ttl_seconds`")
		}
		_, err := w.tx.NewInsert().Model(row).Exec(ctx)
		return err
	})
}

// Delete removes a key, and returns what it held.
func (s *Store) Delete(ctx context.Context, space Space, in abi.KVKey) (abi.KVEntry, error) {
	return s.replace(ctx, space, in.Key, func(context.Context, *write, abi.KVEntry) error { return nil })
}

// write is a transaction that holds its space's lock.
type write struct {
	tx    bun.Tx
	usage spaceRow
	now   time.Time
}

// replace deletes a key and all that has expired, and lets put fill its place.
func (s *Store) replace(ctx context.Context, space Space, key string, put func(context.Context, *write, abi.KVEntry) error) (before abi.KVEntry, err error) {
	if err := checkKey(key); err != nil {
		return before, err
	}
	if err := s.writing.Acquire(ctx, 1); err != nil {
		return before, err
	}
	defer s.writing.Release(1)
	err = s.db.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		w := &write{tx: tx, usage: spaceRow{Space: space, Writes: 1}, now: s.now()}
		_, err := tx.NewInsert().Model(&w.usage).On("CONFLICT (database, plugin) DO UPDATE").Set("writes = space.writes + 1").Returning("*").Exec(ctx)
		if err != nil {
			return err
		}
		if before, err = get(ctx, tx, space, key, w.now); err != nil {
			return err
		}
		if err := w.delete(ctx, "key = ?", []byte(key)); err != nil {
			return err
		}
		if err := w.delete(ctx, "expires <= ?", w.now.UnixMilli()); err != nil {
			return err
		}
		if err := put(ctx, w, before); err != nil {
			return err
		}
		_, err = tx.NewUpdate().Model(&w.usage).WherePK().Exec(ctx)
		return err
	})
	return before, err
}

func (w *write) delete(ctx context.Context, condition string, value any) error {
	var sizes []int64
	_, err := w.tx.NewDelete().Model((*entryRow)(nil)).ApplyQueryBuilder(w.usage.where).Where(condition, value).
		Returning("length(key) + length(value)").Exec(ctx, &sizes)
	for _, size := range sizes {
		w.usage.Entries--
		w.usage.Bytes -= size
	}
	return err
}
