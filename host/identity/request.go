package identity

import (
	"net/netip"
	"time"

	"cellarer/sdk/abi"
)

// Request is what someone presents in order to come in.
type Request struct {
	// Database may be empty where the catalog has exactly one.
	Database   string
	Credential Credential
	// Address is where a request over a network came from.
	Address netip.Addr
	Client  string
	// Origin becomes [Caller.Origin].
	Origin string
	// API asks for the custom API instead of MCP.
	API bool
	// MembersOnly asks for a token even where anonymous callers are allowed.
	MembersOnly bool
}

// Credential is a claim to be somebody. The zero Credential makes none.
type Credential struct {
	kind credentialKind
	text string
	// The rest is set in a vouched claim.
	claims *Claims
	scopes Scopes
	until  time.Time
}

type credentialKind uint8

const (
	anonymous credentialKind = iota
	bearer
	named
	browser
	vouched
)

// Bearer is the claim of whoever holds a token. An empty token is a bad one.
func Bearer(token string) Credential { return Credential{kind: bearer, text: token} }

// Named is a claim that is taken on trust, for a process that can read the
// catalog anyway. Addresses and rate limits do not bind it.
func Named(user string) Credential { return Credential{kind: named, text: user} }

// Vouched is the claim of a token that a trusted issuer has signed, and whose
// signature and audience have been checked.
func Vouched(claims Claims, scopes Scopes, until time.Time) Credential {
	return Credential{kind: vouched, claims: &claims, scopes: scopes, until: until}
}

// Browser is the claim of a visitor of the web pages, whose account is what
// [Directory.SignedIn] gave, nil included. The MCP allow-list does not bind it.
// One who is no member comes in as an anonymous caller where those are allowed.
func Browser(account *Account) Credential {
	if account == nil {
		return Credential{kind: browser}
	}
	return Credential{kind: browser, text: account.Name}
}

// Reason says which rule refused a request.
type Reason string

// The reasons for a refusal.
const (
	ReasonNoToken   Reason = "no_token"
	ReasonBadToken  Reason = "bad_token"
	ReasonNotMember Reason = "not_a_member"
	ReasonThrottle  Reason = "bad_tokens_throttled"
	ReasonRate      Reason = "rate_limit"
	ReasonAddress   Reason = "address"
	ReasonScope     Reason = "scope"
	ReasonAllowList Reason = "allow_list"
	ReasonSeats     Reason = "seats"
)

// Refusal is the error of a request that may not come in.
type Refusal struct {
	Reason Reason
	Cause  *abi.Error
	// Wait is how long to hold back the answer to a bad token, and after a
	// limit how long the caller should stay away.
	Wait time.Duration
}

func (r *Refusal) Error() string { return r.Cause.Error() }
func (r *Refusal) Unwrap() error { return r.Cause }

func refuse(reason Reason, hint, format string, args ...any) *Refusal {
	return &Refusal{Reason: reason, Cause: abi.Errorf(abi.CodeForbidden, format, args...).WithHint("%s", hint)}
}

// A database that does not exist is refused in the same words as one that does.
var (
	refusedNoToken = refuse(ReasonNoToken, "send the header `Authorization: Bearer TOKEN`; `cellarer token create` makes a token",
		"a token is needed")
	refusedNotMember = refuse(ReasonNotMember, "check its name, or ask one of its admins to add you",
		"there is no such database, or you are not a member of it")
	refusedBadToken = refuse(ReasonBadToken, "check the database's name in the URL, and that the header is `Authorization: Bearer TOKEN`; `cellarer token create` makes a new token",
		"the token is wrong, has expired or been deleted, or is for another database")
)
