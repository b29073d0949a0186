package identity_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

var by = identity.Operator

func TestMemberIsAddedChangedAndRemoved(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w, ctx := newWorld(t, engine), t.Context()
		w.check(w.AddMember(ctx, by, identity.Member{
			Database: "shop", Name: "Žofie", Groups: []string{"sales", "Sales", "east"}, Attrs: map[string]string{"Employee": "3", "region": "o'e\\u0000\""},
		}, nil))
		w.wantError(w.AddMember(ctx, by, identity.Member{Database: "shop", Name: "ŽOFIE"}, nil), abi.CodeConflict, "user set")
		want := identity.Member{Database: "shop", Name: "Žofie", Groups: []string{"east", "sales"}, Attrs: map[string]string{"employee": "3", "region": "o'e\\u0000\""}}
		wantMembers := func(want ...identity.Member) {
			t.Helper()
			members, err := w.Members(ctx, "shop")
			w.check(err)
			if diff := cmp.Diff(append([]identity.Member{}, want...), members); diff != "" {
				t.Error(diff)
			}
		}
		wantMembers(want)
		if groups, err := w.Groups(ctx, "shop"); err != nil || !slices.Equal(groups, want.Groups) {
			t.Error(groups, err)
		}

		w.check(w.ChangeMember(ctx, by, "shop", "žofie", identity.MemberChange{Admin: new(true), Attrs: map[string]string{"region": ""}}))
		want.Admin, want.Attrs = true, map[string]string{"employee": "3"}
		wantMembers(want)
		w.check(w.ChangeMember(ctx, by, "shop", "žofie", identity.MemberChange{Groups: new([]string(nil))}))
		want.Groups = []string{}
		wantMembers(want)

		_, err := w.Caller(ctx, "crm", "Žofie")
		w.wantError(err, abi.CodeNotFound, "not a member")
		_, err = w.Caller(ctx, "shp", "Žofie")
		w.wantError(err, abi.CodeNotFound, "did you mean `shop`")
		w.wantError(w.RemoveMember(ctx, by, "shop", "zofia"), abi.CodeNotFound, "did you mean `Žofie`")
		w.check(w.RemoveMember(ctx, by, "shop", "Žofie"))
		wantMembers()
	})
}

func TestNamesThatWouldMeanSomethingElseAreRefused(t *testing.T) {
	w := newWorld(t, storetest.SQLite)
	for _, m := range []identity.Member{
		{Name: ""}, {Name: "PUBLIC"}, {Name: "ſigned_in"}, {Name: "administrator"}, {Name: "group:sales"}, {Name: "a,b"}, {Name: "a\n"},
		{Name: "ok", Groups: []string{"Admins"}}, {Name: "ok", Groups: []string{"a b"}},
		{Name: "ok", Attrs: map[string]string{"Name": "x"}}, {Name: "ok", Attrs: map[string]string{"a.b": "x"}},
	} {
		m.Database = "shop"
		w.wantError(w.AddMember(t.Context(), by, m, nil), abi.CodeInvalid, "")
	}
}

func TestAdministratorIsAnAdminEverywhereForGood(t *testing.T) {
	w, ctx := newWorld(t, storetest.SQLite), t.Context()
	w.wantError(w.RemoveMember(ctx, by, "shop", "administrator"), abi.CodeInvalid, "built in")
	w.wantError(w.ChangeMember(ctx, by, "shop", "administrator", identity.MemberChange{Admin: new(false)}), abi.CodeInvalid, "built in")
	w.check(w.ChangeMember(ctx, by, "shop", "administrator", identity.MemberChange{Password: new("a long password")}))
	if caller, err := w.Caller(ctx, "crm", "administrator"); err != nil || !caller.Admin || caller.User != identity.Administrator {
		t.Error(caller, err)
	}
}

func TestPasswordIsHashedAndEndsWithTheLastMembership(t *testing.T) {
	w, ctx := newWorld(t, storetest.SQLite), t.Context()
	hash := func() (hash string) {
		w.check(w.catalog.DB.QueryRowContext(ctx, "SELECT password_hash FROM accounts WHERE name = 'jane'").Scan(&hash))
		return hash
	}
	shop, crm := identity.Member{Database: "shop", Name: "jane"}, identity.Member{Database: "crm", Name: "jane"}
	w.wantError(w.AddMember(ctx, by, shop, new("short")), abi.CodeInvalid, "too few")
	w.check(w.AddMember(ctx, by, shop, new("a long password")))
	w.check(w.AddMember(ctx, by, crm, nil))
	w.check(w.RemoveMember(ctx, by, "shop", "jane"))
	if !strings.HasPrefix(hash(), "$argon2id$v=19$") {
		t.Error(hash())
	}
	w.check(w.RemoveMember(ctx, by, "crm", "jane"))
	w.check(w.AddMember(ctx, by, shop, nil))
	if hash() != "" {
		t.Error("the new jane has the old one's password")
	}
}

func TestAnotherPasswordEndsPersonalTokens(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w, ctx := newWorld(t, engine), t.Context()
		jane, bob := w.join("jane"), w.join("bob")
		w.check(w.ChangeMember(ctx, identity.Operator, "shop", "jane", identity.MemberChange{Password: new("the first password")}))
		w.check(w.AddMember(ctx, identity.Operator, identity.Member{Database: "crm", Name: "jane"}, new("the first password")))
		w.want(jane, admitted)
		w.check(w.ChangeMember(ctx, identity.Operator, "shop", "jane", identity.MemberChange{Password: new("another password")}))
		w.want(jane, identity.ReasonBadToken)
		w.want(bob, admitted)
	})
}

func TestTokenIsHashedLastsNinetyDaysAndIsTheOnlyOne(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w, ctx := newWorld(t, engine), t.Context()
		first := w.join("jane")
		token, err := w.CreateToken(ctx, by, "shop", "JANE", 0)
		w.check(err)
		second := identity.Request{Database: "shop", Credential: identity.Bearer(token.Secret)}
		w.want(first, identity.ReasonBadToken)
		w.want(identity.Request{Database: "crm", Credential: second.Credential}, identity.ReasonBadToken)

		var stored string
		w.check(w.catalog.DB.QueryRowContext(ctx, "SELECT hash FROM tokens").Scan(&stored))
		w.want(identity.Request{Database: "shop", Credential: identity.Bearer(stored)}, identity.ReasonBadToken)
		if !token.Replaced || strings.Contains(stored, token.Secret[10:]) {
			t.Errorf("%+v is stored as %s", token, stored)
		}

		w.wait(90*24*time.Hour - time.Second)
		w.want(second, admitted)
		w.wait(time.Second)
		w.want(second, identity.ReasonBadToken)
		token.Expired = true
		if tokens, err := w.Tokens(ctx, "shop"); err != nil || !cmp.Equal(tokens, []identity.Token{token.Token}) {
			t.Error(tokens, err)
		}
		w.check(w.DeleteToken(ctx, by, "shop", "jane"))
		w.wantError(w.DeleteToken(ctx, by, "shop", "jane"), abi.CodeNotFound, "no token")
		w.wantError(w.SetTokenScopes(ctx, by, "shop", "jane", 0), abi.CodeNotFound, "no token")
	})
}

func TestTokenDoesNotComeBackWithTheName(t *testing.T) {
	w := newWorld(t, storetest.SQLite)
	old := w.join("jane")
	w.check(w.AddMember(t.Context(), by, identity.Member{Database: "crm", Name: "jane"}, nil)) // keeps the account
	w.check(w.RemoveMember(t.Context(), by, "shop", "jane"))
	w.check(w.AddMember(t.Context(), by, identity.Member{Database: "shop", Name: "jane"}, nil))
	w.want(old, identity.ReasonBadToken)
}

func TestSettingsApplyAllOrNone(t *testing.T) {
	w := newWorld(t, storetest.SQLite)
	w.join("jane", "sales")
	for setting, text := range map[string]string{
		"anonymus=true": "did you mean `anonymous`", "seats": "KEY=VALUE", "seats=-1": "whole number", "read_only=maybe": "true or false",
		"mcp_allow=jnae": "did you mean `jane`", "mcp_allow=sales": "`group:sales`", "mcp_allow=group:": "name", "allowed_ips=10.0.0.0/33": "10.0.0.0/8",
	} {
		if err := w.Configure(t.Context(), by, "shop", "anonymous=true", setting); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("%s: %v", setting, err)
		}
	}
	w.want(identity.Request{Database: "shop"}, identity.ReasonNoToken)
}

func TestEveryChangeIsLoggedWithItOrNotAtAll(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w, ctx := newWorld(t, engine), t.Context()
		w.join("jane", "sales")
		w.check(w.ChangeMember(ctx, by, "shop", "jane", identity.MemberChange{Attrs: map[string]string{"salary": "1000"}, Password: new("a long password")}))
		w.check(w.SetTokenScopes(ctx, by, "shop", "jane", identity.ScopeRead))
		w.configure("seats=2")
		w.wantError(w.DeleteToken(ctx, by, "shop", "bob"), abi.CodeNotFound, "")
		w.check(w.DeleteToken(ctx, by, "shop", "jane"))
		events, err := w.log.Events(ctx, audit.Query{Kind: audit.KindChange, Database: "shop", User: identity.Administrator})
		w.check(err)
		var got []string
		for _, e := range events {
			got = append(got, e.Action+": "+e.Detail)
		}
		if diff := cmp.Diff([]string{
			"user add: jane admin=false groups=sales", "token create: jane scopes=read,write,api", "user set: jane attrs=salary password",
			"token set: jane scopes=read", "db set: seats=2", "token delete: jane",
		}, got); diff != "" {
			t.Error(diff)
		}

		_, err = w.catalog.DB.ExecContext(ctx, "ALTER TABLE audit_events RENAME COLUMN detail TO broken")
		w.check(err)
		if err := w.ChangeMember(ctx, by, "shop", "jane", identity.MemberChange{Admin: new(true)}); err == nil {
			t.Error("a change that cannot be logged succeeded")
		}
		if caller, err := w.Caller(ctx, "shop", "jane"); err != nil || caller.Admin {
			t.Error(caller, err)
		}
	})
}
