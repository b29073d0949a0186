package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"cellarer/host/identity"
	"cellarer/sdk/abi"
)

// ProviderSettings name the company's OpenID Connect provider.
type ProviderSettings struct {
	// Issuer is empty if there is no provider.
	Issuer       string
	ClientID     string
	ClientSecret string
	// Name is for the sign-in button. It is the issuer's host if empty.
	Name string
	// Scopes, if any, replace email, profile and, where the provider has it, groups.
	Scopes []string
	Claims ClaimNames
	// Join lists the databases that whoever signs in becomes a member of.
	Join []string
}

// ErrSignInFailed is the answer to a return from the provider that proves nothing.
var ErrSignInFailed = abi.Errorf(abi.CodeForbidden, "the sign-in was cancelled, has expired, or was begun in another browser").WithHint("try again")

// Provider signs people in through OpenID Connect.
type Provider struct {
	ProviderSettings

	logger     *slog.Logger
	now        func() time.Time
	discovered atomic.Pointer[discovery]
}

type discovery struct {
	*oidc.Provider
	scopes []string
	at     time.Time
}

func newProvider(settings ProviderSettings, logger *slog.Logger, now func() time.Time) (*Provider, error) {
	if settings.Issuer == "" && settings.ClientID == "" && len(settings.Join) == 0 {
		return nil, nil
	}
	if settings.Issuer == "" || settings.ClientID == "" {
		return nil, abi.Errorf(abi.CodeInvalid, "an OpenID Connect provider needs an issuer and a client ID").WithHint("give both --oidc-issuer and --oidc-client-id")
	}
	settings.Name = cmp.Or(settings.Name, DestinationOf(settings.Issuer).Name)
	return &Provider{ProviderSettings: settings, logger: logger, now: now}, checkIssuer(settings.Issuer)
}

// discover starts anew after keyLifetime, so that a key that was withdrawn is forgotten.
func (p *Provider) discover(ctx context.Context) (*discovery, error) {
	if known := p.discovered.Load(); known != nil && p.now().Sub(known.at) < keyLifetime {
		return known, nil
	}
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, trustedClient), p.Issuer)
	if err == nil {
		err = provider.Claims(&offered)
	}
	if err != nil {
		p.logger.Error("cannot read the OpenID Connect provider's metadata", "issuer", p.Issuer, "error", err)
		return nil, unreachable(p.Issuer)
	}
	scopes := p.Scopes
	if len(scopes) == 0 {
		if scopes = []string{"email", "profile"}; slices.Contains(offered.Scopes, "groups") {
			scopes = append(scopes, "groups")
		}
	}
	if !slices.Contains(scopes, oidc.ScopeOpenID) {
		scopes = append([]string{oidc.ScopeOpenID}, scopes...)
	}
	found := &discovery{provider, scopes, p.now()}
	p.discovered.Store(found)
	return found, nil
}

func (p *Provider) config(d *discovery, callback string) *oauth2.Config {
	return &oauth2.Config{ClientID: p.ClientID, ClientSecret: p.ClientSecret, Endpoint: d.Endpoint(), RedirectURL: callback, Scopes: d.scopes}
}

// attempt is the secret of one sign-in, which only its browser keeps. The values
// that tie the provider's answer to that browser are all derived from it.
type attempt string

func (a attempt) state() string    { return digest("state " + string(a)) }
func (a attempt) nonce() string    { return digest("nonce " + string(a)) }
func (a attempt) verifier() string { return digest("verifier " + string(a)) }

// Begin returns the provider's address to send a person to, and a secret for
// their browser to keep until they return to callback.
func (p *Provider) Begin(ctx context.Context, callback string) (address, secret string, _ error) {
	d, err := p.discover(ctx)
	if err != nil {
		return "", "", err
	}
	a := attempt(rand.Text() + rand.Text())
	return p.config(d, callback).AuthCodeURL(a.state(), oidc.Nonce(a.nonce()), oauth2.S256ChallengeOption(a.verifier())), string(a), nil
}

// Finish returns what the provider says of the person who has come back with a query.
func (p *Provider) Finish(ctx context.Context, callback, secret string, query url.Values) (identity.Claims, error) {
	if secret == "" || query.Get("state") != attempt(secret).state() {
		return identity.Claims{}, ErrSignInFailed
	}
	d, err := p.discover(ctx)
	if err != nil {
		return identity.Claims{}, err
	}
	claims, err := p.redeem(oidc.ClientContext(ctx, trustedClient), d, callback, attempt(secret), query)
	if err != nil {
		p.logger.Warn("a sign-in through the OpenID Connect provider failed", "error", err)
		return identity.Claims{}, ErrSignInFailed
	}
	return p.Claims.read(claims), nil
}

func (p *Provider) redeem(ctx context.Context, d *discovery, callback string, a attempt, query url.Values) (claims claimSet, _ error) {
	if query.Has("error") {
		return nil, fmt.Errorf("the provider says %.100s: %.300s", query.Get("error"), query.Get("error_description"))
	}
	if query.Has("iss") && query.Get("iss") != p.Issuer { // RFC 9207
		return nil, errors.New("the answer is another issuer's")
	}
	tokens, err := p.config(d, callback).Exchange(ctx, query.Get("code"), oauth2.VerifierOption(a.verifier()))
	if err != nil {
		return nil, err
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := d.Verifier(&oidc.Config{ClientID: p.ClientID, Now: p.now}).Verify(ctx, signed)
	if err != nil {
		return nil, err
	}
	if token.Nonce != a.nonce() {
		return nil, errors.New("the ID token is of another sign-in")
	}
	if err := token.Claims(&claims); err != nil {
		return nil, err
	}
	// OpenID Connect asks for both checks, and go-oidc leaves them to its user.
	if party := claims.text("azp"); token.Subject == "" || party != "" && party != p.ClientID {
		return nil, errors.New("the ID token has no subject, or was issued to another client")
	}
	// Some providers keep the ID token thin, and tell the rest only when asked.
	if read := p.Claims.read(claims); d.UserInfoEndpoint() == "" || read.Groups != nil && read.User != "" && read.User != read.Subject {
		return claims, nil
	}
	more := claimSet{}
	if info, err := d.UserInfo(ctx, oauth2.StaticTokenSource(tokens)); err != nil {
		p.logger.Warn("cannot read the OpenID Connect provider's user info", "error", err)
	} else if info.Subject == token.Subject && info.Claims(&more) == nil {
		maps.Copy(more, claims)
		claims = more
	}
	return claims, nil
}
