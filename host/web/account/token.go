package account

import (
	"html/template"
	"net/http"
	"slices"
	"strings"

	"cellarer/host/identity"
	"cellarer/host/server/clients"
	"cellarer/host/web/page"
)

// Holder is a member whose personal token a page shows. The directory refuses
// a visitor who may not touch their account.
type Holder struct {
	Directory      *identity.Directory
	Database, User string
	// Path/token and Path/token/delete take the forms. Back is the page that has them.
	Path, Back string
}

type tokenCard struct {
	Holder

	Token   *identity.Token
	Offered identity.Scopes
}

// MCP reports whether the member is on the database's allow-list.
func (c tokenCard) MCP() bool { return c.Offered.Has(identity.ScopeRead) }

// Card shows the token, and the forms that make and delete it.
func (h Holder) Card(r *page.Request) (template.HTML, error) {
	tokens, err := h.Directory.Tokens(r.Context(), h.Database)
	if err != nil {
		return "", err
	}
	card := tokenCard{Holder: h}
	if at := slices.IndexFunc(tokens, func(t identity.Token) bool { return t.User == h.User }); at >= 0 {
		card.Token = &tokens[at]
	}
	if card.Offered, err = h.Directory.OfferedScopes(r.Context(), h.Database, h.User); err != nil {
		return "", err
	}
	return r.HTML(Bundle, "token.html", card)
}

func (h Holder) url(r *page.Request) string { return r.Visit.URL + page.Path(h.Database) }

type newTokenPage struct {
	identity.NewToken

	Back string
	// Setups connect MCP clients, and APIURL is set if the token opens the custom API.
	Setups []clients.Setup
	APIURL string
}

// IssueToken makes a token with the scopes that were ticked, and shows it this once.
func (h Holder) IssueToken(r *page.Request, shell *page.Shell) error {
	by, err := r.Actor()
	if err != nil {
		return err
	}
	scopes, err := identity.ParseScopes(strings.Join(r.PostForm["scope"], ","))
	if err != nil {
		return err
	}
	switch offered, err := h.Directory.OfferedScopes(r.Context(), h.Database, h.User); {
	case err != nil:
		return err
	case !offered.Has(scopes):
		return page.Refuse(http.StatusForbidden, r.T("{0} is not on this database's allow-list for MCP.", h.User))
	case scopes == 0:
		r.FlashError(r.T("Tick at least one thing that the token may do."))
		return r.Redirect(h.Back)
	}
	data := newTokenPage{Back: h.Back}
	if data.NewToken, err = h.Directory.CreateToken(r.Context(), by, h.Database, h.User, scopes); err != nil {
		return err
	}
	if scopes != identity.ScopeAPI {
		data.Setups = clients.Lines(clients.Endpoint{Name: h.Database, URL: h.url(r), Token: data.Secret})
	}
	if scopes.Has(identity.ScopeAPI) {
		data.APIURL = h.url(r) + "/api/openapi.json"
	}
	return r.Render(Bundle, page.View{Template: "token_new.html", Title: r.T("New token"), Data: data, Shell: shell})
}

// DeleteToken ends the token.
func (h Holder) DeleteToken(r *page.Request) error {
	by, err := r.Actor()
	if err != nil {
		return err
	}
	return r.Done(h.Directory.DeleteToken(r.Context(), by, h.Database, h.User), r.T("The token is deleted."), h.Back)
}
