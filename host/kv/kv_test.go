package kv_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cellarer/host/kv"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

func open(t *testing.T, catalog *store.Catalog, quota kv.Quota, now func() time.Time) *kv.Store {
	t.Helper()
	if _, err := catalog.DB.NewInsert().Model(&[]store.Database{{Name: "shop"}, {Name: "crm"}}).Ignore().Exec(t.Context()); err != nil {
		t.Fatal(err)
	}
	values, err := kv.Open(t.Context(), catalog, quota, now)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func codeOf(err error) abi.Code {
	if failure, ok := errors.AsType[*abi.Error](err); ok {
		return failure.Code
	}
	return ""
}

// reference is a space as a plain map.
type reference map[string]held

type held struct {
	value   string
	expires time.Time
}

func (r reference) fits(key, value string, quota kv.Quota) bool {
	entries, size := 1, len(key)+len(value)
	for other, h := range r {
		if other != key {
			entries, size = entries+1, size+len(other)+len(h.value)
		}
	}
	return int64(entries) <= quota.Entries && int64(size) <= quota.Bytes
}

func TestTheStoreActsLikeAMapWithAQuota(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		now, quota := time.Unix(1e9, 0), kv.Quota{Entries: 4, Bytes: 40}
		values := open(t, engine.Catalog(t), quota, func() time.Time { return now })
		ctx := t.Context()
		spaces := map[kv.Space]reference{{Database: "shop", Plugin: "a"}: {}, {Database: "shop", Plugin: "b"}: {}, {Database: "crm", Plugin: "a"}: {}}
		order := []kv.Space{{Database: "shop", Plugin: "a"}, {Database: "shop", Plugin: "b"}, {Database: "crm", Plugin: "a"}}
		keys := rapid.SampledFrom([]string{"a", "A", "ab", "a%", "ž", "'?\x00"})
		for seed := range 300 {
			space, key := rapid.SampledFrom(order).Example(seed), keys.Example(seed+1000)
			want := spaces[space]
			now = now.Add(time.Second)
			maps.DeleteFunc(want, func(_ string, h held) bool { return !h.expires.After(now) })
			if got, err := values.Get(ctx, space, abi.KVKey{Key: key}); err != nil || string(got.Value) != want[key].value {
				t.Fatalf("step %d: Get(%q) = %s, %v; want %s", seed, key, got.Value, err, want[key].value)
			}
			listed := slices.DeleteFunc(slices.Sorted(maps.Keys(want)), func(k string) bool { return !strings.HasPrefix(k, key) })
			if got, err := values.List(ctx, space, abi.KVList{Prefix: key}); err != nil || !slices.Equal(got.Keys, listed) {
				t.Fatalf("step %d: List(%q) = %q, %v; want %q", seed, key, got.Keys, err, listed)
			}
			if seed%5 == 0 {
				if before, err := values.Delete(ctx, space, abi.KVKey{Key: key}); err != nil || string(before.Value) != want[key].value {
					t.Fatalf("step %d: Delete(%q) = %v, %v", seed, key, before, err)
				}
				delete(want, key)
				continue
			}
			value, ttl := strconv.Quote(strings.Repeat("é", seed%7)), int64(1+seed%40)
			_, err := values.Set(ctx, space, abi.KVSet{Key: key, Value: []byte(value), TTLSeconds: ttl})
			if fits := want.fits(key, value, quota); fits && err == nil {
				want[key] = held{value, now.Add(time.Duration(ttl) * time.Second)}
			} else if fits || codeOf(err) != abi.CodeLimit {
				t.Fatalf("step %d: Set(%q, %s) in %v: %v", seed, key, value, want, err)
			}
		}
	})
}

func TestVersionsLetNodesCountTogether(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		catalog, space := engine.Catalog(t), kv.Space{Database: "shop", Plugin: "a"}
		increment := func(values *kv.Store) error {
			entry, err := values.Get(t.Context(), space, abi.KVKey{Key: "n"})
			n, _ := strconv.Atoi(string(entry.Value))
			if err == nil {
				_, err = values.Set(t.Context(), space, abi.KVSet{Key: "n", Value: fmt.Append(nil, n+1), IfVersion: &entry.Version})
			}
			return err
		}
		var writers sync.WaitGroup
		for range 8 {
			node := open(t, catalog, kv.DefaultQuota, time.Now)
			writers.Go(func() {
				for err := increment(node); err != nil; err = increment(node) {
					if codeOf(err) != abi.CodeConflict {
						t.Error(err)
						return
					}
				}
			})
		}
		writers.Wait()
		if entry, err := open(t, catalog, kv.DefaultQuota, time.Now).Get(t.Context(), space, abi.KVKey{Key: "n"}); err != nil || string(entry.Value) != "8" {
			t.Errorf("the count is %s, %v", entry.Value, err)
		}
	})
}

func TestPagesAndBadInput(t *testing.T) {
	values, space := open(t, storetest.SQLite.Catalog(t), kv.DefaultQuota, time.Now), kv.Space{Database: "shop", Plugin: "a"}
	one := []byte("1")
	for _, c := range []struct {
		in   abi.KVSet
		want abi.Code
	}{
		{abi.KVSet{Key: "a", Value: one}, ""},
		{abi.KVSet{Key: "b", Value: one}, ""},
		{abi.KVSet{Key: "c", Value: one}, ""},
		{abi.KVSet{Value: one}, abi.CodeInvalid},
		{abi.KVSet{Key: strings.Repeat("k", kv.MaxKeySize+1), Value: one}, abi.CodeInvalid},
		{abi.KVSet{Key: "d"}, abi.CodeInvalid},
		{abi.KVSet{Key: "d", Value: one, TTLSeconds: 1 << 62}, abi.CodeInvalid},
		{abi.KVSet{Key: "d", Value: make([]byte, kv.MaxValueSize+1)}, abi.CodeLimit},
	} {
		if _, err := values.Set(t.Context(), space, c.in); codeOf(err) != c.want || (err == nil) != (c.want == "") {
			t.Errorf("Set(%.20q): %v; want %q", c.in.Key, err, c.want)
		}
	}
	for in, want := range map[abi.KVList]string{{Limit: 2}: "{[a b] true}", {Limit: 2, After: "a"}: "{[b c] false}", {After: "c"}: "{[] false}"} {
		if page, err := values.List(t.Context(), space, in); err != nil || fmt.Sprint(page) != want {
			t.Errorf("List(%v) = %v, %v; want %s", in, page, err, want)
		}
	}
}
