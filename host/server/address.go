package server

import (
	"context"

	"github.com/uptrace/bun"
)

// DefaultListen is the address that the server listens on unless it is given another.
const DefaultListen = "127.0.0.1:8420"

// addressRow is the only one of its table.
type addressRow struct {
	bun.BaseModel `bun:"table:server_address"`

	URL string `bun:",notnull"`
}

func createAddress(ctx context.Context, tx bun.Tx) error {
	if _, err := tx.NewCreateTable().Model((*addressRow)(nil)).Exec(ctx); err != nil {
		return err
	}
	_, err := tx.NewInsert().Model(&addressRow{URL: "http://" + DefaultListen}).Exec(ctx)
	return err
}

// Announce records where clients find the server, for the commands that print links to it.
func (s *Server) Announce(ctx context.Context, url string) error {
	_, err := s.opts.Catalog.DB.NewUpdate().Model(&addressRow{URL: url}).Where("url <> ?", url).Exec(ctx)
	return err
}

// URL returns what was last announced by any process, or the default.
func (s *Server) URL(ctx context.Context) (string, error) {
	var row addressRow
	err := s.opts.Catalog.DB.NewSelect().Model(&row).Scan(ctx)
	return row.URL, err
}
