package identity_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cellarer/host/identity"
	"cellarer/host/store/storetest"
)

func TestAllowList(t *testing.T) {
	w := newWorld(t, storetest.SQLite)
	requests := map[string]identity.Request{
		"jane": w.join("jane", "Sales"), "boss": w.join("boss"), "root": w.join(identity.Administrator), "nobody": {Database: "shop"},
		"named": {Database: "shop", Credential: identity.Named("jane")},
	}
	api := requests["jane"]
	api.API = true
	requests["api"] = api
	w.check(w.ChangeMember(t.Context(), by, "shop", "boss", identity.MemberChange{Admin: new(true)}))
	const off, ask = identity.ReasonAllowList, identity.ReasonNoToken
	for list, refused := range map[string]map[string]identity.Reason{
		"":                       {},
		"JANE":                   {"boss": off, "nobody": ask},
		"group:sales":            {"boss": off, "nobody": ask},
		"group:admins":           {"jane": off, "named": off, "nobody": ask},
		"group:none":             {"jane": off, "named": off, "boss": off, "nobody": ask},
		"boss, group:none, jane": {"nobody": ask},
	} {
		w.configure("anonymous=true", "mcp_allow="+list)
		for who, req := range requests {
			want, ok := refused[who]
			if !ok {
				want = admitted
			}
			if got := w.try(req).Reason; got != want {
				t.Errorf("%s with the list %q: got %s, want %s", who, list, got, want)
			}
		}
	}
}

func TestAddressesBindEveryoneOnTheNetwork(t *testing.T) {
	w := newWorld(t, storetest.SQLite)
	w.configure("anonymous=true", "allowed_ips=192.0.2.99/24, 2001:db8::/32, 203.0.113.5, ::ffff:10.0.0.0/104")
	for _, req := range []identity.Request{w.join("jane"), w.join(identity.Administrator), {Database: "shop"}} {
		for _, address := range []string{"192.0.2.1", "::ffff:192.0.2.1", "2001:db8:1::1%eth0", "203.0.113.5", "10.9.9.9"} {
			w.want(from(req, address), admitted)
		}
		for _, address := range []string{"192.0.3.1", "2001:db9::1", "203.0.113.6", "127.0.0.1"} {
			w.want(from(req, address), identity.ReasonAddress)
		}
	}
	w.want(identity.Request{Database: "shop", Credential: identity.Named("jane")}, admitted)
}

func TestSeatsAreSharedFreedAndLowered(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := newWorld(t, engine)
		other := w.node(identity.Limits{})
		zoe, bob, cyd, root := w.join("zoe"), w.join("bob"), w.join("cyd"), w.join(identity.Administrator)
		w.configure("seats=2", "anonymous=true")
		w.want(zoe, admitted)
		other.want(zoe, admitted)
		other.want(bob, admitted)
		w.want(cyd, identity.ReasonSeats)
		w.want(root, admitted)
		w.want(identity.Request{Database: "shop"}, admitted)

		w.wait(identity.SeatIdleTime - time.Minute)
		w.want(zoe, admitted)
		w.want(cyd, identity.ReasonSeats)
		w.wait(time.Minute)
		w.want(cyd, admitted)
		other.want(bob, identity.ReasonSeats)

		other.configure("seats=1")
		w.want(cyd, identity.ReasonSeats)
		w.want(zoe, admitted)
		w.check(w.RemoveMember(t.Context(), by, "shop", "zoe"))
		w.want(cyd, admitted)
	})
}

func TestSeatsHoldWhenEveryoneComesAtOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := newWorld(t, engine)
		nodes := map[*world]identity.Request{}
		for i := range 12 {
			nodes[w.node(identity.Limits{})] = w.join(fmt.Sprint("user", i))
		}
		w.configure("seats=3")
		var in atomic.Int32
		var all sync.WaitGroup
		for node, req := range nodes {
			all.Go(func() {
				if reason := node.try(req).Reason; reason == admitted {
					in.Add(1)
				} else if reason != identity.ReasonSeats {
					t.Error(reason)
				}
			})
		}
		if all.Wait(); in.Load() != 3 {
			t.Errorf("%d got in", in.Load())
		}
	})
}

func TestListeningTakesNoSeat(t *testing.T) {
	w := newWorld(t, storetest.SQLite)
	jane, bob := w.join("jane"), w.join("bob")
	w.configure("seats=1")
	_, err := w.admission.Recheck(t.Context(), jane)
	w.check(err)
	w.want(bob, admitted)
}

func TestBadTokensAreSlowedAndGoodOnesAreNot(t *testing.T) {
	w := newWorld(t, storetest.SQLite)
	good := from(w.join("jane"), "2001:db8::1")
	bad := identity.Request{Database: "shop", Credential: identity.Bearer("guess")}
	for i := range 20 {
		want := identity.Refusal{Reason: identity.ReasonBadToken, Wait: time.Duration(max(0, i-9)) * time.Second / 2}
		if want.Wait > 2*time.Second {
			want = identity.Refusal{Reason: identity.ReasonThrottle, Wait: 2500 * time.Millisecond}
		}
		// Another address of the same /64 each time.
		if got := w.try(from(bad, fmt.Sprint("2001:db8::", i+1))); got.Reason != want.Reason || got.Wait != want.Wait {
			t.Errorf("guess %d: %s after %s, want %s after %s", i, got.Reason, got.Wait, want.Reason, want.Wait)
		}
		w.want(good, admitted)
	}
	if bad.Address = cafe; w.try(bad).Wait != 0 {
		t.Error("another address is slowed")
	}
	if w.wait(time.Minute); w.try(from(bad, "2001:db8::1")).Wait != 0 {
		t.Error("the address is never forgiven")
	}
}

func TestRateLimitsAreEachCallersOwn(t *testing.T) {
	w := newWorld(t, storetest.SQLite).node(identity.Limits{Token: 3, Anonymous: 2})
	w.configure("anonymous=true")
	jane, stranger := w.join("jane"), identity.Request{Database: "shop", Address: office}
	for req, limit := range map[identity.Request]int{jane: 3, w.join("bob"): 3, stranger: 2, from(stranger, cafe.String()): 2} {
		for range limit {
			w.want(req, admitted)
		}
		w.want(req, identity.ReasonRate)
	}
	w.want(from(jane, cafe.String()), identity.ReasonRate)
	w.wait(w.try(jane).Wait)
	w.want(jane, admitted)
	w.want(jane, identity.ReasonRate)
}
