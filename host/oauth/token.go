package oauth

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"cellarer/host/audit"
	"cellarer/host/identity"
)

const (
	grantCode    = "authorization_code"
	grantRefresh = "refresh_token"
)

// Tokens is the answer of the token endpoint.
type Tokens struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token"`
	Scope     string `json:"scope"`
}

// Token answers a POST to [TokenPath].
func (s *Server) Token(r *http.Request, issuer string, from identity.Visitor) (*Tokens, error) {
	issued, err := s.issue(r, issuer)
	if errors.Is(err, identity.ErrBadGrant) {
		err = Errorf(InvalidGrant, "%v; sign in again", err)
	}
	if refusal, ok := errors.AsType[*Error](err); ok {
		s.opts.Audit.Note(audit.Event{Kind: audit.KindRefusal, Client: from.Client, Address: from.Address, Action: "oauth token", Detail: refusal.Code})
	}
	if err != nil {
		return nil, err
	}
	return &Tokens{
		Access: issued.Access, Type: "Bearer", ExpiresIn: int(issued.Lifetime.Seconds()), Refresh: issued.Refresh, Scope: FormatScopes(issued.Scopes),
	}, nil
}

func (s *Server) issue(r *http.Request, issuer string) (identity.Issued, error) {
	form, clientID, err := s.readForm(r)
	if err != nil {
		return identity.Issued{}, err
	}
	request := tokenRequest{form: form, clientID: clientID, issuer: issuer}
	switch grant := form.Get("grant_type"); {
	case grant == grantCode && form.Get("code") != "":
		return s.opts.Directory.Redeem(r.Context(), form.Get("code"), request.checkCode)
	case grant == grantRefresh && form.Get("refresh_token") != "":
		return s.opts.Directory.Refresh(r.Context(), form.Get("refresh_token"), request.checkRefresh)
	case grant == "" || slices.Contains(grantTypes, grant):
		return identity.Issued{}, Errorf(InvalidRequest, "send grant_type, with its code or its refresh_token")
	default:
		return identity.Issued{}, Errorf(UnsupportedGrantType, "grant_type must be %s or %s; a program without a person uses a personal token", grantCode, grantRefresh)
	}
}

// readForm returns a request's parameters, and the client that has sent them.
func (s *Server) readForm(r *http.Request) (form url.Values, clientID string, _ error) {
	body, ok := readBody(r.Body)
	form, err := url.ParseQuery(string(body))
	if !ok || err != nil || len(body) == 0 || body[0] == '{' {
		return nil, "", Errorf(InvalidRequest, "the body must be a form (application/x-www-form-urlencoded) of at most %d KiB", maxBodySize>>10)
	}
	if err := checkSingle(form); err != nil {
		return nil, "", err
	}
	clientID, err = s.authenticate(r, form)
	return form, clientID, err
}

type tokenRequest struct {
	form             url.Values
	clientID, issuer string
}

var verifierForm = regexp.MustCompile(`^[\w.~-]{43,128}$`)

func (t tokenRequest) checkCode(c identity.Connection) (identity.Scopes, error) {
	verifier, redirect := t.form.Get("code_verifier"), t.form.Get("redirect_uri")
	switch {
	case !verifierForm.MatchString(verifier) || !sameDigest(verifier, c.Challenge):
		return 0, Errorf(InvalidGrant, "code_verifier does not match the code_challenge")
	case redirect != "" && redirect != c.RedirectURI: // OAuth 2.1 lets a client leave it out
		return 0, Errorf(InvalidGrant, "redirect_uri is not the one that the code was sent to")
	}
	return c.Scopes, t.checkOwner(c)
}

// checkRefresh lets a client narrow its scopes. Clients repeat those that they
// first asked for, so asking for more than was given is no error.
func (t tokenRequest) checkRefresh(c identity.Connection) (identity.Scopes, error) {
	if err := t.checkOwner(c); err != nil {
		return 0, err
	}
	switch asked := parseScopes(t.form.Get("scope")); {
	case asked == 0:
		return c.Scopes, nil
	case asked&c.Scopes == 0:
		return 0, Errorf(InvalidScope, "the person has given only: %s", FormatScopes(c.Scopes))
	default:
		return asked, nil
	}
}

func (t tokenRequest) checkOwner(c identity.Connection) error {
	switch database, err := targetOf(t.issuer, t.form); {
	case c.ClientID != t.clientID:
		return identity.ErrBadGrant
	case err != nil:
		return err
	case database != "" && database != c.Database:
		return Errorf(InvalidTarget, "the person has let the app into another database")
	}
	return nil
}

// Revoke answers a POST to [RevokePath] (RFC 7009). Either of a connection's tokens ends it whole.
func (s *Server) Revoke(r *http.Request) error {
	form, clientID, err := s.readForm(r)
	if err != nil {
		return err
	}
	if form.Get("token") == "" {
		return Errorf(InvalidRequest, "the parameter token is missing")
	}
	return s.opts.Directory.Revoke(r.Context(), clientID, form.Get("token"))
}
