package outbound

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

type allowanceRow struct {
	bun.BaseModel `bun:"table:outbound_allowances"`

	Network string `bun:",pk"`
}

// Allowances are the addresses that plugins may reach although they are not
// public. They hold for the whole server, and are the Administrator's to give.
type Allowances struct {
	catalog *store.Catalog
	now     func() time.Time
	cached  store.Cached[identity.Networks]
}

// OpenAllowances prepares their table.
func OpenAllowances(ctx context.Context, catalog *store.Catalog, now func() time.Time) (*Allowances, error) {
	return &Allowances{catalog: catalog, now: now}, catalog.Migrate(ctx, "outbound", store.CreateTables((*allowanceRow)(nil)))
}

// At returns the allowances as of a catalog version, or later.
func (a *Allowances) At(ctx context.Context, version int64) (identity.Networks, error) {
	return a.cached.At(ctx, version, a.List)
}

// List returns the allowances as they are now.
func (a *Allowances) List(ctx context.Context) (identity.Networks, error) {
	return readAllowances(ctx, a.catalog.DB)
}

func readAllowances(ctx context.Context, db bun.IDB) (identity.Networks, error) {
	var networks []string
	if err := db.NewSelect().Model((*allowanceRow)(nil)).Order("network").Scan(ctx, &networks); err != nil {
		return nil, fmt.Errorf("reading the allowed addresses: %w", err)
	}
	return identity.ParseNetworks(networks)
}

// Allow adds an address or a range.
func (a *Allowances) Allow(ctx context.Context, by audit.Actor, network netip.Prefix) error {
	return a.catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		if _, err := tx.NewInsert().Model(&allowanceRow{Network: network.String()}).Ignore().Exec(ctx); err != nil {
			return err
		}
		return audit.Write(ctx, tx, audit.Change(a.now(), by, "", "plugin network allow", network.String()))
	})
}

// Remove takes back an address or a range, as it was allowed.
func (a *Allowances) Remove(ctx context.Context, by audit.Actor, network netip.Prefix) error {
	return a.catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		allowed, err := readAllowances(ctx, tx)
		if err != nil {
			return err
		}
		if !slices.Contains(allowed, network) {
			return abi.Errorf(abi.CodeNotFound, "%s is not among the allowed ranges", network).WithHint("see `cellarer plugin network list`")
		}
		if _, err := tx.NewDelete().Model(&allowanceRow{Network: network.String()}).WherePK().Exec(ctx); err != nil {
			return err
		}
		return audit.Write(ctx, tx, audit.Change(a.now(), by, "", "plugin network remove", network.String()))
	})
}
