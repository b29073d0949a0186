package identity

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/uptrace/bun"
)

const (
	// SeatIdleTime is how long after a member's last request their seat is free.
	SeatIdleTime = 15 * time.Minute
	// seatRenewal is how often an active member's seat is written down, and so
	// by how much it may be freed early.
	seatRenewal = 30 * time.Second
)

// takeSeat lets a member in if they hold one of the database's seats, or one is
// free. Seats are rows of the catalog, so that every process counts the same.
func (d *Directory) takeSeat(ctx context.Context, r *roster, user string, now time.Time) error {
	if r.database.Seats == 0 || user == "" || user == Administrator {
		return nil
	}
	if until, ok := r.seated.Load(user); ok && now.Before(until.(time.Time)) { //nolint:forcetypeassert // only times are stored
		return nil
	}
	seat := &seatRow{Database: r.database.Name, Account: accountKey(user), SeenAt: now.UnixMicro()}
	// Looking first keeps those who are turned away from taking the write lock.
	if err := seat.find(ctx, d.catalog.DB, r.database.Seats); err != nil {
		return err
	}
	err := d.catalog.DB.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		// Writing the database's row makes those who come together take turns.
		if _, err := tx.ExecContext(ctx, "UPDATE databases SET seats = seats WHERE name = ?", seat.Database); err != nil {
			return err
		}
		if err := seat.find(ctx, tx, r.database.Seats); err != nil {
			return err
		}
		_, err := tx.NewInsert().Model(seat).On(`CONFLICT ("database", account) DO UPDATE`).
			Set("taken_at = EXCLUDED.taken_at, seen_at = EXCLUDED.seen_at").Exec(ctx)
		return err
	})
	if err == nil {
		r.seated.Store(user, now.Add(seatRenewal))
	}
	return err
}

// find sets TakenAt, or refuses. Where the limit has been lowered, those who
// came first keep their seats.
func (s *seatRow) find(ctx context.Context, db bun.IDB, limit int) error {
	var held []seatRow
	err := db.NewSelect().Model(&held).Where(`"database" = ? AND seen_at > ?`, s.Database, s.SeenAt-SeatIdleTime.Microseconds()).
		Order("taken_at", "account").Limit(int64(limit)).Scan(ctx)
	if err != nil {
		return err
	}
	switch own := slices.IndexFunc(held, func(h seatRow) bool { return h.Account == s.Account }); {
	case own >= 0:
		s.TakenAt = held[own].TakenAt
	case len(held) == limit:
		hint := fmt.Sprintf("a seat is free %.0f minutes after its holder's last request, or an admin can raise seats", SeatIdleTime.Minutes())
		return refuse(ReasonSeats, hint, "all seats of this database are taken (it has %d)", limit)
	case len(held) > 0:
		// Behind all the others, even if another node's clock is ahead.
		s.TakenAt = max(s.SeenAt, held[len(held)-1].TakenAt+1)
	default:
		s.TakenAt = s.SeenAt
	}
	return nil
}
