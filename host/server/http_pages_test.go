package server_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/uptrace/bun"

	"cellarer/host/identity"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
)

func TestADatabaseThatHadAPagesNameFirstIsStillServed(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	old := &store.Database{Name: "account", Location: storetest.SQLite.New(t, "CREATE TABLE ledger (id INTEGER PRIMARY KEY)")}
	s.Check(s.Catalog.Change(t.Context(), func(ctx context.Context, tx bun.Tx) error {
		_, err := tx.NewInsert().Model(old).Exec(ctx)
		return err
	}))
	s.post("/account", s.Token("account", identity.Administrator, identity.ScopeRead), callOf("list_entity_types", "{}")).want(t, http.StatusOK, "ledger")
}

func TestPagesAreServedOnlyUnderTheServersOwnNames(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.send(http.MethodGet, "/shop", "", "", "Accept", "text/html").want(t, http.StatusOK, `name="password"`)
	s.send(http.MethodGet, "/signin", "", "", "Accept", "text/html", "Host", "rebound.example").want(t, http.StatusForbidden, "--allow-host")
}
