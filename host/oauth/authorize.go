package oauth

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"cellarer/host/identity"
	"cellarer/sdk/abi"
)

// Authorization is an app's request to be let in. Nothing is kept of it: the
// consent page carries its parameters, and they are checked again.
type Authorization struct {
	Client      Client
	RedirectURI string
	// Database is empty if the app has left the choice to the person.
	Database string
	// Scopes are those that the person can give. Reading and writing are always
	// among them, as an app may ask for only the one that it has just found missing.
	Scopes identity.Scopes
	// Fault, if set, is why the request cannot be granted. The app can be told: see [Authorization.Refuse].
	Fault *Error

	issuer, state, challenge string
}

var challengeForm = regexp.MustCompile(`^[\w-]{43}$`)

// Authorize reads the query of a request to [AuthorizePath]. After an error the
// person must not be sent anywhere, as the app or its address is in doubt.
//
// It may fetch a document from an address of the asker's choice, so it is for
// those who have signed in.
func (s *Server) Authorize(ctx context.Context, issuer string, query url.Values) (*Authorization, error) {
	if err := checkSingle(query); err != nil {
		return nil, err
	}
	client, err := s.findClient(ctx, query.Get("client_id"))
	if err != nil {
		return nil, err
	}
	a := &Authorization{
		Client: client, RedirectURI: query.Get("redirect_uri"), Scopes: MCPScopes | parseScopes(query.Get("scope")),
		issuer: issuer, state: query.Get("state"), challenge: query.Get("code_challenge"),
	}
	if a.RedirectURI == "" && len(client.RedirectURIs) == 1 {
		a.RedirectURI = client.RedirectURIs[0]
	}
	if !slices.ContainsFunc(client.RedirectURIs, func(uri string) bool { return sameRedirect(uri, a.RedirectURI) }) {
		return nil, Errorf(InvalidRedirectURI, "redirect_uri is not one of the addresses that the app has registered")
	}
	switch {
	case query.Get("response_type") == "":
		a.Fault = Errorf(InvalidRequest, "the parameter response_type is missing")
	case query.Get("response_type") != "code":
		a.Fault = Errorf(UnsupportedResponseType, "response_type must be code")
	case query.Get("code_challenge_method") != "S256" || !challengeForm.MatchString(a.challenge):
		a.Fault = Errorf(InvalidRequest, "PKCE is required: send a code_challenge, with the code_challenge_method S256")
	default:
		a.Database, a.Fault = targetOf(issuer, query)
	}
	return a, nil
}

// checkSingle refuses a repeated parameter, which two readers may take differently.
func checkSingle(params url.Values) *Error {
	for name, values := range params {
		if len(values) > 1 && name != "resource" {
			return Errorf(InvalidRequest, "the parameter %.40s is given more than once", name)
		}
	}
	return nil
}

// targetOf returns the database that a request's resources name, if any.
func targetOf(issuer string, params url.Values) (target string, _ *Error) {
	for _, resource := range params["resource"] {
		switch database, err := databaseOf(issuer, resource); {
		case err != nil:
			return "", err
		case database == "":
		case target != "" && target != database:
			return "", Errorf(InvalidTarget, "a token opens one database; name one resource")
		default:
			target = database
		}
	}
	return target, nil
}

// Refuse returns the address that takes the person back to the app with a refusal.
func (a *Authorization) Refuse(cause *Error) string {
	return a.answer(url.Values{"error": {cause.Code}, "error_description": {cause.Description}})
}

// answer names the issuer, so that the app cannot be made to mix up two servers (RFC 9207).
func (a *Authorization) answer(params url.Values) string {
	params.Set("iss", a.issuer)
	if a.state != "" {
		params.Set("state", a.state)
	}
	if strings.Contains(a.RedirectURI, "?") {
		return a.RedirectURI + "&" + params.Encode()
	}
	return a.RedirectURI + "?" + params.Encode()
}

// Offer is a database that a person can let the app into, and how far.
type Offer struct {
	Database string
	Scopes   identity.Scopes
}

// Offers lists what a person can give. A database that does not exist is left
// out like one that is not theirs.
func (s *Server) Offers(ctx context.Context, a *Authorization, user string) (offers []Offer, _ error) {
	members, err := s.opts.Directory.Memberships(ctx, user)
	if err != nil {
		return nil, err
	}
	for _, member := range members {
		if a.Database != "" && a.Database != member.Database {
			continue
		}
		scopes, err := s.opts.Directory.OfferedScopes(ctx, member.Database, user)
		if err != nil {
			return nil, err
		}
		if scopes &= a.Scopes; scopes != 0 {
			offers = append(offers, Offer{member.Database, scopes})
		}
	}
	return offers, nil
}

// Consent lets the app in, and returns the address that takes the person back to it with a code.
func (s *Server) Consent(ctx context.Context, a *Authorization, user string, given Offer, from identity.Visitor) (string, error) {
	if a.Fault != nil {
		return "", a.Fault
	}
	offers, err := s.Offers(ctx, a, user)
	if err != nil {
		return "", err
	}
	if given.Scopes == 0 || !slices.ContainsFunc(offers, func(o Offer) bool { return o.Database == given.Database && o.Scopes.Has(given.Scopes) }) {
		return "", abi.Errorf(abi.CodeForbidden, "you cannot give an app that access to that database").WithHint("go back, and choose among what is offered")
	}
	if err := s.keepClient(ctx, a.Client.ID); err != nil {
		return "", err
	}
	code, err := s.opts.Directory.Connect(ctx, identity.Connection{
		Database: given.Database, User: user, Scopes: given.Scopes,
		ClientID: a.Client.ID, ClientName: a.Client.Name, RedirectURI: a.RedirectURI, Challenge: a.challenge,
	}, from)
	if err != nil {
		return "", err
	}
	return a.answer(url.Values{"code": {code}}), nil
}
