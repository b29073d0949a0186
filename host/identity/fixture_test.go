package identity_test

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

var (
	office = netip.MustParseAddr("192.0.2.7")
	cafe   = netip.MustParseAddr("198.51.100.9")
)

// world is a catalog with the databases "shop" and "crm", seen from one node.
type world struct {
	*identity.Directory
	t         *testing.T
	catalog   *store.Catalog
	log       *audit.Log
	admission *identity.Admission
	elapsed   *atomic.Int64
}

func newWorld(t *testing.T, engine storetest.Engine) *world {
	t.Helper()
	w := &world{t: t, catalog: engine.Catalog(t), elapsed: new(atomic.Int64)}
	var err error
	w.log, err = audit.Open(t.Context(), w.catalog, slog.New(slog.NewTextHandler(t.Output(), nil)), w.now)
	w.check(err)
	t.Cleanup(func() { w.check(w.log.Close()) })
	w.check(w.catalog.Change(t.Context(), func(ctx context.Context, tx bun.Tx) error {
		_, err := tx.NewInsert().Model(&[]store.Database{{Name: "shop"}, {Name: "crm"}}).Exec(ctx)
		return err
	}))
	return w.node(identity.Limits{})
}

// node shares nothing with w but the catalog, the log and the clock.
func (w world) node(limits identity.Limits) *world {
	w.t.Helper()
	var err error
	w.Directory, err = identity.Open(w.t.Context(), w.catalog, w.now)
	w.check(err)
	w.admission = identity.NewAdmission(w.Directory, w.log, limits)
	w.t.Cleanup(func() { w.check(w.admission.Close()) })
	return &w
}

func (w *world) now() time.Time {
	return time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC).Add(time.Duration(w.elapsed.Load()))
}

func (w *world) wait(d time.Duration) { w.elapsed.Add(int64(d)) }

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) wantError(err error, code abi.Code, text string) {
	w.t.Helper()
	if failure, ok := errors.AsType[*abi.Error](err); !ok || failure.Code != code || !strings.Contains(failure.Error(), text) {
		w.t.Errorf("got %v, want %s with %q", err, code, text)
	}
}

func (w *world) configure(settings ...string) {
	w.t.Helper()
	w.check(w.Configure(w.t.Context(), identity.Operator, "shop", settings...))
}

// join adds a member to the shop, and returns their request with a token of all scopes.
func (w *world) join(name string, groups ...string) identity.Request {
	w.t.Helper()
	if name != identity.Administrator {
		w.check(w.AddMember(w.t.Context(), identity.Operator, identity.Member{Database: "shop", Name: name, Groups: groups}, nil))
	}
	token, err := w.CreateToken(w.t.Context(), identity.Operator, "shop", name, identity.ScopeRead|identity.ScopeWrite|identity.ScopeAPI)
	w.check(err)
	return identity.Request{Database: "shop", Credential: identity.Bearer(token.Secret), Address: office}
}

const admitted identity.Reason = "admitted"

// try returns a refusal whose reason is admitted if there was none.
func (w *world) try(req identity.Request) *identity.Refusal {
	_, err := w.admission.Admit(w.t.Context(), req)
	if refusal, ok := errors.AsType[*identity.Refusal](err); ok {
		return refusal
	}
	if err != nil {
		return &identity.Refusal{Reason: identity.Reason(err.Error())}
	}
	return &identity.Refusal{Reason: admitted}
}

func (w *world) want(req identity.Request, reason identity.Reason) {
	w.t.Helper()
	if got := w.try(req).Reason; got != reason {
		w.t.Errorf("got %s, want %s", got, reason)
	}
}

func from(req identity.Request, address string) identity.Request {
	req.Address = netip.MustParseAddr(address)
	return req
}
