package signin

import (
	"errors"
	"net/http"
	"strings"

	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/host/web/page"
)

// request is an app's, as a signed-in person meets it.
type request struct {
	*oauth.Authorization

	User        string
	Destination oauth.Destination
	Offers      []oauth.Offer
	// Here is the page's own path, which holds the whole request.
	Here string
}

// read asks who is there before it looks at what a stranger has put in the address.
func (p Pages) read(r *page.Request) (*request, error) {
	if r.Visit.OAuthOff() != nil {
		return nil, page.Refuse(http.StatusForbidden, r.T("Apps cannot sign in here, because the server is not at the root of its host. Use a personal token from your account page."))
	}
	user, err := r.User()
	if err != nil {
		return nil, err
	}
	a, err := p.OAuth.Authorize(r.Context(), r.Visit.URL, r.URL.Query())
	if fault, ok := errors.AsType[*oauth.Error](err); ok {
		return nil, page.Refuse(http.StatusBadRequest, faultText(r, fault))
	}
	if err != nil {
		return nil, err
	}
	offers, err := p.OAuth.Offers(r.Context(), a, user)
	return &request{Authorization: a, User: user, Destination: oauth.DestinationOf(a.RedirectURI), Offers: offers, Here: r.URL.RequestURI()}, err
}

func faultText(r *page.Request, fault *oauth.Error) string {
	return r.T("The app's request cannot be accepted: {0}.", fault.Description)
}

func (p Pages) showConsent(r *page.Request) error {
	req, err := p.read(r)
	if err != nil {
		return err
	}
	return p.ask(r, req, oauth.Offer{Database: req.Database, Scopes: identity.ScopeRead}, "")
}

type consentForm struct {
	*request

	Chosen string
	Boxes  []box
}

type box struct {
	Scope, Label, Hint string
	Ticked             bool
}

var boxes = []struct {
	scope       identity.Scopes
	label, hint string
}{
	{identity.ScopeRead, page.Text("Read data"), page.Text("Search and read what you may see.")},
	{identity.ScopeWrite, page.Text("Write data"), page.Text("Create, change and delete what you may.")},
	{identity.ScopeAPI, page.Text("Use the custom API"), page.Text("Call this database's own tools, which can read and write.")},
}

// ask shows the consent page with a choice made, or why there is nothing to consent to.
func (p Pages) ask(r *page.Request, req *request, chosen oauth.Offer, problem string) error {
	switch {
	case req.Fault != nil && req.Destination.Local && oauth.Private(req.RedirectURI): // on loopback
		return r.Redirect(req.Refuse(req.Fault))
	case req.Fault != nil:
		// Anyone can register, so an unasked redirect would lend this server's name to any
		// site. An app's own scheme is no safer: browsers have such schemes too.
		return turnBack(r, req, http.StatusBadRequest, faultText(r, req.Fault))
	case len(req.Offers) == 0 && req.Database == "":
		return turnBack(r, req, http.StatusForbidden, r.T("You may not connect apps to any database. Ask an admin."))
	case len(req.Offers) == 0:
		return turnBack(r, req, http.StatusForbidden, r.T("There is no database {0}, or you may not connect apps to it. Check the address, or ask an admin.", req.Database))
	}
	var offered identity.Scopes
	for _, offer := range req.Offers {
		offered |= offer.Scopes
	}
	form := consentForm{request: req, Chosen: chosen.Database}
	for _, b := range boxes {
		if offered.Has(b.scope) {
			form.Boxes = append(form.Boxes, box{Scope: b.scope.String(), Label: b.label, Hint: b.hint, Ticked: chosen.Scopes.Has(b.scope)})
		}
	}
	view := page.View{Template: "consent.html", Title: r.T("Connect an app"), Data: form, Notice: bad(problem), LeavesSite: true}
	if problem != "" {
		view.Status = http.StatusUnprocessableEntity
	}
	return r.Render(Bundle, view)
}

func turnBack(r *page.Request, req *request, status int, why string) error {
	return r.Render(Bundle, page.View{Template: "turn_back.html", Title: r.T("The app cannot be connected"), Status: status, LeavesSite: true, Data: struct {
		*request
		Why string
	}{req, why}})
}

var errDeclined = oauth.Errorf(oauth.AccessDenied, "the person has not let the app in")

func (p Pages) consent(r *page.Request) error {
	req, err := p.read(r)
	if err != nil {
		return err
	}
	if req.Fault != nil {
		return r.Redirect(req.Refuse(req.Fault))
	}
	if r.Field("decision") != "allow" {
		return r.Redirect(req.Refuse(errDeclined))
	}
	given := oauth.Offer{Database: r.Field("database")}
	if given.Scopes, err = identity.ParseScopes(strings.Join(r.PostForm["scope"], ",")); err != nil {
		return err
	}
	switch {
	case r.Field("user") != req.User:
		return p.ask(r, req, given, r.T("You have since signed in as someone else. Look again."))
	case given.Scopes == 0:
		return p.ask(r, req, given, r.T("Tick at least one box, or cancel."))
	}
	address, err := p.OAuth.Consent(r.Context(), req.Authorization, req.User, given, visitor(r))
	if err != nil {
		return err
	}
	return r.Redirect(address)
}
