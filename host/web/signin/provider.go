package signin

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/host/web/page"
)

// CallbackPath is where the OpenID Connect provider sends people back.
const CallbackPath = "/signin/callback"

// attemptCookie holds the secret of a sign-in that has begun, and the path to go on to.
const attemptCookie = "attempt"

func (p Pages) goToProvider(r *page.Request) error {
	address, secret, err := p.OAuth.Provider.Begin(r.Context(), r.Visit.URL+CallbackPath)
	if err != nil {
		return err
	}
	r.Remember(attemptCookie, secret+" "+r.Next("/"), time.Time{})
	return r.Redirect(address)
}

func (p Pages) returnFromProvider(r *page.Request) error {
	provider := p.OAuth.Provider
	secret, remembered, _ := strings.Cut(r.Recall(attemptCookie), " ")
	r.Forget(attemptCookie)
	// A cookie is the visitor's text, like any parameter.
	r.Form = map[string][]string{"next": {remembered}}
	next := r.Next("/")

	claims, err := provider.Finish(r.Context(), r.Visit.URL+CallbackPath, secret, r.URL.Query())
	if errors.Is(err, oauth.ErrSignInFailed) {
		return p.renderSignIn(r, next, http.StatusForbidden, r.T("Signing in with {0} did not work. Try again.", provider.Name))
	}
	if err != nil {
		return err
	}
	session, err := p.Admission.SignInByClaims(r.Context(), claims, provider.Join, visitor(r))
	if errors.Is(err, identity.ErrUnknownSubject) {
		return p.renderSignIn(r, next, http.StatusForbidden,
			r.T("{0} knows you as {1}, but you have no account here. Ask an admin to add you.", provider.Name, cmp.Or(claims.User, claims.Subject)))
	}
	if err != nil {
		return err
	}
	return p.enter(r, session, next)
}
