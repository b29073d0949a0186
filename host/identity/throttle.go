package identity

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect"

	"cellarer/host/store"
)

const (
	// maxThrottled bounds the catalog's rows. Those that owe least go first.
	maxThrottled = 100_000
	// longestDebt is more than any pace lets a key owe, so only a clock that was wrong leaves more.
	longestDebt = time.Hour
	pruneEvery  = time.Minute
)

// Pace is how often something may be done. Each turn puts its taker in debt for
// a share of a minute, and one who owes for AtOnce turns must wait.
type Pace struct {
	// Name keeps the counts of one pace apart from the others'.
	Name              string
	PerMinute, AtOnce int
}

func (p Pace) cost() time.Duration { return time.Minute / time.Duration(p.PerMinute) }

// wait returns how long a turn is off that would leave its taker with a debt.
func (p Pace) wait(debt time.Duration) time.Duration {
	return max(0, debt-time.Duration(p.AtOnce)*p.cost())
}

// throttleRow is one key's debt, as all nodes have counted it.
type throttleRow struct {
	bun.BaseModel `bun:"table:throttles,alias:throttles"`

	Key string `bun:",pk"`
	// Due is when the debt is paid off, in Unix nanoseconds.
	Due int64 `bun:",notnull"`
	// Cost is what the last charge added. An upsert can see only what is a column.
	Cost time.Duration `bun:",notnull"`
}

var createThrottles = store.CreateTables((*throttleRow)(nil))

// charge adds each row's cost to what its key owes, which is then at least the
// row's own debt, and returns the times at which they are due now.
func charge(ctx context.Context, db bun.IDB, rows []throttleRow) (map[string]int64, error) {
	// Nodes that lock in one order cannot deadlock.
	slices.SortFunc(rows, func(a, b throttleRow) int { return strings.Compare(a.Key, b.Key) })
	var stored []throttleRow
	err := db.NewInsert().Model(&rows).On(`CONFLICT ("key") DO UPDATE`).
		Set("due = CASE WHEN throttles.due + EXCLUDED.cost > EXCLUDED.due THEN throttles.due + EXCLUDED.cost ELSE EXCLUDED.due END").
		Set("cost = EXCLUDED.cost").Returning("*").Scan(ctx, &stored)
	return duesOf(stored), err
}

func duesOf(rows []throttleRow) map[string]int64 {
	dues := make(map[string]int64, len(rows))
	for _, row := range rows {
		dues[row.Key] = row.Due
	}
	return dues
}

// throttles keeps the debts in the catalog.
type throttles struct {
	db *bun.DB
	// pruned is in Unix nanoseconds.
	pruned atomic.Int64
}

// prune does its work once in a while. It skips rows that are being charged, as waiting for them could deadlock.
func (t *throttles) prune(ctx context.Context, now time.Time) error {
	last := t.pruned.Load()
	if now.Sub(time.Unix(0, last)).Abs() < pruneEvery || !t.pruned.CompareAndSwap(last, now.UnixNano()) {
		return nil
	}
	spare := t.db.NewSelect().Model((*throttleRow)(nil)).Column("key").
		Where("due <= ? OR due > ? OR due <= (SELECT due FROM throttles ORDER BY due DESC LIMIT 1 OFFSET ?)", now.UnixNano(), now.Add(longestDebt).UnixNano(), maxThrottled)
	if t.db.Dialect().Name() == dialect.PG {
		spare.For("UPDATE SKIP LOCKED")
	}
	_, err := t.db.NewDelete().Model((*throttleRow)(nil)).Where(`"key" IN (?)`, spare).Exec(ctx)
	return err
}

// turns has the pace of each key that one attempt is counted under.
type turns map[string]Pace

func (t turns) add(pace Pace, who string) turns {
	t[pace.Name+" "+who] = pace
	return t
}

var errTooSoon = errors.New("too soon")

// take takes all of the turns, exactly as one node would. If one is not free it
// takes none, and returns how long that is off.
func (t *throttles) take(ctx context.Context, wanted turns, now time.Time) (wait time.Duration, _ error) {
	if err := t.prune(ctx, now); err != nil {
		return 0, err
	}
	var rows, stored []throttleRow
	var keys []string
	for key, pace := range wanted {
		rows, keys = append(rows, throttleRow{Key: key, Due: now.Add(pace.cost()).UnixNano(), Cost: pace.cost()}), append(keys, key)
	}
	// Looking first keeps those who are turned away from taking the write lock.
	if err := t.db.NewSelect().Model(&stored).Where(`"key" IN (?)`, bun.List(keys)).Scan(ctx); err != nil {
		return 0, err
	}
	for _, row := range stored {
		pace := wanted[row.Key]
		wait = max(wait, pace.wait(time.Duration(row.Due-now.UnixNano())+pace.cost()))
	}
	if wait > 0 {
		return wait, nil
	}
	err := t.db.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		dues, err := charge(ctx, tx, rows)
		for key, due := range dues {
			wait = max(wait, wanted[key].wait(time.Duration(due-now.UnixNano())))
		}
		if err == nil && wait > 0 {
			return errTooSoon
		}
		return err
	})
	if errors.Is(err, errTooSoon) {
		return wait, nil
	}
	return 0, err
}

// refund gives back turns that were taken, even for a visitor who has left.
func (t *throttles) refund(ctx context.Context, taken turns) error {
	var rows []throttleRow
	for key, pace := range taken {
		rows = append(rows, throttleRow{Key: key, Cost: -pace.cost()})
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sharePatience)
	defer cancel()
	_, err := charge(ctx, t.db, rows)
	return err
}

// TakeTurn reports whether an address may do something now, and if so counts it.
// It writes to the catalog, so it is for what is seldom done.
func (d *Directory) TakeTurn(ctx context.Context, pace Pace, address netip.Addr) (bool, error) {
	wait, err := d.throttles.take(ctx, turns{}.add(pace, Subscriber(address).String()), d.now())
	return err == nil && wait == 0, err
}
