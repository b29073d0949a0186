package identity

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
)

// Limits are requests a minute; zero is no limit. A minute's worth may come at once.
type Limits struct {
	// Token bounds each token.
	Token int
	// Anonymous bounds each address that calls one database without a token.
	Anonymous int
}

// DefaultLimits are far above what agents ask for.
var DefaultLimits = Limits{Token: 300_000, Anonymous: 6_000}

// Admission applies the rules on who gets in.
type Admission struct {
	directory *Directory
	log       *audit.Log
	rates     *rates
}

// NewAdmission returns an Admission that records its refusals in log.
func NewAdmission(directory *Directory, log *audit.Log, limits Limits) *Admission {
	return &Admission{directory: directory, log: log, rates: newRates(directory, limits)}
}

// Admit returns who a request works for, or a [*Refusal]. The Caller is the
// request's own.
func (a *Admission) Admit(ctx context.Context, req Request) (*Caller, error) {
	now := a.directory.now()
	r, caller, err := a.examine(ctx, req, now)
	if err == nil {
		err = a.rates.check(req, caller, now)
	}
	if err == nil {
		err = a.directory.takeSeat(ctx, r, caller.User, now)
	}
	if err == nil {
		return caller, nil
	}
	refusal, refused := errors.AsType[*Refusal](err)
	if !refused {
		return nil, err
	}
	if refusal.Reason == ReasonBadToken {
		refusal = a.rates.throttle(req.Address, now)
	}
	a.note(req, r, caller, refusal)
	return nil, refusal
}

// Recheck is Admit for a client that is only listening: it takes no seat, and
// is neither counted nor logged.
func (a *Admission) Recheck(ctx context.Context, req Request) (*Caller, error) {
	_, caller, err := a.examine(ctx, req, a.directory.now())
	if err != nil {
		return nil, err
	}
	return caller, nil
}

// examine applies the rules that keep no count. With a refusal it returns as
// much as it has found out.
func (a *Admission) examine(ctx context.Context, req Request, now time.Time) (*roster, *Caller, error) {
	find := a.directory.roster
	if req.Credential.kind == named {
		find = a.directory.knownRoster
	}
	r, version, err := find(ctx, req.Database)
	if err != nil {
		return nil, nil, err
	}
	caller, err := a.identify(ctx, r, req, version, now)
	if err != nil {
		return r, nil, err
	}
	caller.Client, caller.Address, caller.Origin = req.Client, req.Address, req.Origin
	return r, caller, r.check(req, caller)
}

// identify takes a nil roster for a database in which nobody is known.
func (a *Admission) identify(ctx context.Context, r *roster, req Request, version int64, now time.Time) (*Caller, error) {
	switch req.Credential.kind {
	case named:
		member, err := r.member(req.Credential.text)
		if err != nil {
			return nil, err
		}
		return member.caller(ScopeRead|ScopeWrite, version), nil
	case bearer:
		return r.holder(ctx, a.directory.catalog.DB, req.Credential.text, version, now)
	case vouched:
		if caller := r.vouchedCaller(req.Credential.claims, req.Credential.scopes, version); caller != nil && now.Before(req.Credential.until) {
			return caller, r.checkSubject(ctx, a.directory.catalog.DB, req.Credential.claims)
		}
		return nil, refusedBadToken
	case browser:
		if member := r.find(req.Credential.text); member != nil {
			return member.caller(ScopeRead|ScopeWrite, version), nil
		}
	}
	switch {
	case r != nil && r.database.Anonymous && !req.API && !req.MembersOnly:
		return &Caller{Database: r.database.Name, Scopes: ScopeRead, CatalogVersion: version}, nil
	case req.Credential.text != "":
		return nil, refusedNotMember
	}
	return nil, refusedNoToken
}

// holder finds whose personal or access token a secret is.
func (r *roster) holder(ctx context.Context, db bun.IDB, secret string, version int64, now time.Time) (*Caller, error) {
	hash := hashToken(secret)
	switch {
	case r == nil:
	case strings.HasPrefix(secret, accessPrefix):
		token, err := r.findAccess(ctx, db, hash)
		if err != nil {
			return nil, err
		}
		if token != nil && now.Unix() < token.ExpiresAt && r.byKey[token.Account] != nil {
			return r.byKey[token.Account].caller(token.Scopes, version), nil
		}
	default:
		if token := r.byHash[hash]; token != nil && !token.expired(now) {
			return r.byKey[token.Account].caller(token.Scopes, version), nil
		}
	}
	return nil, refusedBadToken
}

func (r *roster) check(req Request, caller *Caller) error {
	switch {
	case req.Credential.kind != named && len(r.networks) > 0 && !r.networks.Contains(req.Address):
		return refuse(ReasonAddress, "an admin can add it to allowed_ips", "the address %s is not allowed in this database", req.Address)
	case req.API && !caller.Scopes.Has(ScopeAPI):
		return refuse(ReasonScope, "`cellarer token set` adds it", "the custom API needs a token with the scope `api`")
	case req.API, req.Credential.kind == browser, r.allowsMCP(caller):
		return nil
	case caller.Anonymous():
		return refusedNoToken
	}
	return refuse(ReasonAllowList, "an admin can add them to mcp_allow", "`%s` is not on this database's MCP allow-list", caller.User)
}

// note names only a database that exists: any other name is a stranger's text.
func (a *Admission) note(req Request, r *roster, caller *Caller, refusal *Refusal) {
	event := audit.Event{Kind: audit.KindRefusal, Client: req.Client, Address: req.Address, Detail: string(refusal.Reason)}
	if r != nil {
		event.Database = r.database.Name
	}
	if caller != nil {
		event.User = caller.User
	}
	a.log.Note(event)
}
