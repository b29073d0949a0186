package oauth

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"cellarer/host/identity"
)

// JWTSettings say whose JWTs are taken as bearer tokens.
type JWTSettings struct {
	Issuers []string
	// Audiences are accepted for every database, beside the server's URL and the database's own.
	Audiences []string
	Claims    ClaimNames
}

// clockSkew is how far ahead an issuer's clock may be. Expiry gets no such grace.
const clockSkew = time.Minute

// signatures are all by public keys: with a shared one, whoever can check could sign.
var signatures = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// Issuers checks the JWTs of those whom the operator trusts.
type Issuers struct {
	settings JWTSettings
	keyrings map[string]*keyring
	now      func() time.Time
}

func newIssuers(settings JWTSettings, logger *slog.Logger, now func() time.Time) (*Issuers, error) {
	if len(settings.Issuers) == 0 {
		return nil, nil
	}
	issuers := &Issuers{settings: settings, keyrings: map[string]*keyring{}, now: now}
	for _, issuer := range settings.Issuers {
		if err := checkIssuer(issuer); err != nil {
			return nil, err
		}
		issuers.keyrings[issuer] = &keyring{issuer: issuer, logger: logger}
	}
	return issuers, nil
}

// Credential returns what a bearer token claims at a database of the server at
// ownURL. Whatever is not a good JWT is left for admission to find or refuse.
// The error says that the issuer's keys cannot be had.
func (i *Issuers) Credential(ctx context.Context, token, ownURL, database string) (identity.Credential, error) {
	plain := identity.Bearer(token)
	if strings.Count(token, ".") != 2 {
		return plain, nil
	}
	var said jwt.Claims
	parsed, err := jwt.ParseSigned(token, signatures)
	if err != nil || parsed.UnsafeClaimsWithoutVerification(&said) != nil {
		return plain, nil //nolint:nilerr // a bad token is not the server's failure
	}
	now, ring := i.now(), i.keyrings[said.Issuer]
	forUs := func(audience string) bool {
		named, err := databaseOf(ownURL, audience)
		return audience != "" && (slices.Contains(i.settings.Audiences, audience) || err == nil && (named == "" || named == database))
	}
	if ring == nil || !slices.ContainsFunc(said.Audience, forUs) || said.Expiry == nil || said.ValidateWithLeeway(jwt.Expected{Time: now}, clockSkew) != nil {
		return plain, nil //nolint:nilerr // nor is one that has expired
	}
	keys, err := ring.find(ctx, parsed.Headers[0].KeyID, now)
	for _, key := range keys {
		var claims claimSet
		if parsed.Claims(key, &claims) == nil {
			vouched := i.settings.Claims.read(claims)
			vouched.Pairwise = ring.known.Load().pairwise
			return identity.Vouched(vouched, scopesOf(claims), said.Expiry.Time()), nil
		}
	}
	return plain, err
}

// scopesOf gives a token that names none of ours the default of a personal token.
func scopesOf(claims claimSet) identity.Scopes {
	if scopes := parseScopes(strings.Join(slices.Concat(claims.list("scope"), claims.list("scp")), " ")); scopes != 0 {
		return scopes
	}
	return identity.ScopeRead
}
