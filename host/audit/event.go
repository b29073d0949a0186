package audit

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"github.com/uptrace/bun"
)

// Kind sorts events into the parts of the log. Each part has its own bounds, so
// that a flood of one kind cannot push out another.
type Kind string

// The kinds of event.
const (
	KindCall    Kind = "call"
	KindRefusal Kind = "refusal"
	KindChange  Kind = "change"
)

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{KindCall, KindRefusal, KindChange} }

// Actor is who did something, and through which program.
type Actor struct {
	// User is empty for an anonymous or unknown caller.
	User   string
	Client string
}

// Event is one line of the log.
type Event struct {
	At       time.Time `json:"at"`
	Kind     Kind      `json:"kind"`
	Database string    `json:"database"`
	User     string    `json:"user"`
	Client   string    `json:"client"`
	// Address is zero for those who did not come over a network.
	Address netip.Addr `json:"address"`
	// Action is the tool that was called or the command that made a change.
	Action string `json:"action"`
	// Detail is a call's outcome, a refusal's reason, or what was changed.
	Detail string `json:"detail"`
	// Count is how many equal events, close in time, this one stands for.
	Count int64 `json:"count"`
}

// Change returns the event of a change of rights, for [Write].
func Change(at time.Time, by Actor, database, action, detail string) Event {
	return Event{At: at, Kind: KindChange, Database: database, User: by.User, Client: by.Client, Action: action, Detail: detail, Count: 1}
}

// Write stores events at once. db is the catalog, or the catalog transaction
// that makes the change, so that neither is kept without the other.
func Write(ctx context.Context, db bun.IDB, events ...Event) error {
	rows := make([]eventRow, len(events))
	for i, e := range events {
		address, _ := e.Address.MarshalText() // it never fails
		rows[i] = eventRow{
			At: e.At.UnixMilli(), Kind: e.Kind, Database: e.Database, Account: e.User,
			Client: e.Client, Address: string(address), Action: e.Action, Detail: e.Detail, Count: e.Count,
		}
	}
	if _, err := db.NewInsert().Model(&rows).Returning("NULL").Exec(ctx); err != nil {
		return fmt.Errorf("writing the audit log: %w", err)
	}
	return nil
}

// eventRow refers to no other table: the log outlives what it speaks of.
type eventRow struct {
	bun.BaseModel `bun:"table:audit_events"`

	ID       int64  `bun:",pk,autoincrement"`
	At       int64  `bun:",notnull"` // Unix milliseconds
	Kind     Kind   `bun:",notnull"`
	Database string `bun:",notnull"`
	Account  string `bun:",notnull"`
	Client   string `bun:",notnull"`
	Address  string `bun:",notnull"`
	Action   string `bun:",notnull"`
	Detail   string `bun:",notnull"`
	Count    int64  `bun:",notnull"`
}

func (r *eventRow) event() Event {
	address, _ := netip.ParseAddr(r.Address) // zero where it is empty
	return Event{
		At: time.UnixMilli(r.At).UTC(), Kind: r.Kind, Database: r.Database, User: r.Account,
		Client: r.Client, Address: address, Action: r.Action, Detail: r.Detail, Count: r.Count,
	}
}
