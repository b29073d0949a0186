package signin

import (
	"embed"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/host/web/page"
)

//go:embed templates assets messages.toml
var files embed.FS

// Bundle holds the pages' templates, styles and messages.
var Bundle = page.NewBundle("signin", files, nil)

// Pages are the parts that the pages work with.
type Pages struct {
	Identity  *identity.Directory
	Admission *identity.Admission
	OAuth     *oauth.Server
}

// Mount adds the pages to a site.
func (p Pages) Mount(site *page.Site) {
	site.Add(Bundle)
	site.Get("/signin", private(p.showSignIn))
	site.Post("/signin", private(p.signIn))
	site.Post("/signout", p.signOut)
	site.Get(identity.LinkPath+"{secret}", private(p.openLink))
	site.Post(identity.LinkPath+"{secret}", private(p.useLink))
	site.Get(oauth.AuthorizePath, private(p.showConsent))
	site.Post(oauth.AuthorizePath, private(p.consent))
	if p.OAuth.Provider != nil {
		site.Get("/signin/provider", private(p.goToProvider))
		site.Get(CallbackPath, private(p.returnFromProvider))
	}
}

// private keeps passwords and sessions off networks where they could be read.
func private(serve page.Handler) page.Handler {
	return func(r *page.Request) error {
		if !r.Visit.Private() {
			return page.Refuse(http.StatusForbidden, r.T("Sign-in is off, because passwords would cross the network unencrypted. Personal tokens still work. Whoever runs the server can put a proxy with TLS before it, and name that with `--public-url`."))
		}
		return serve(r)
	}
}

type signInForm struct {
	User, Next string
	// Provider is the name of the company's, if there is one.
	Provider string
	// ForApp says that the consent page comes next.
	ForApp bool
}

func (p Pages) showSignIn(r *page.Request) error {
	account, err := r.Account()
	if err != nil {
		return err
	}
	if account != nil {
		return r.Redirect(r.Next("/"))
	}
	return p.renderSignIn(r, r.Next("/"), http.StatusOK, "")
}

func (p Pages) renderSignIn(r *page.Request, next string, status int, problem string) error {
	form := signInForm{User: r.Field("user"), Next: next, ForApp: strings.HasPrefix(next, oauth.AuthorizePath+"?")}
	if p.OAuth.Provider != nil {
		form.Provider = p.OAuth.Provider.Name
	}
	return r.Render(Bundle, page.View{
		Template: "signin.html", Title: r.T("Sign in"), Data: form, Status: status, Notice: bad(problem), LeavesSite: form.ForApp,
	})
}

// bad returns nil for no text.
func bad(text string) *page.Notice {
	if text == "" {
		return nil
	}
	return &page.Notice{Text: text, Bad: true}
}

func (p Pages) signIn(r *page.Request) error {
	session, err := p.Admission.SignIn(r.Context(), r.Field("user"), r.PostFormValue("password"), visitor(r))
	switch {
	case errors.Is(err, identity.ErrWrongPassword):
		return p.renderSignIn(r, r.Next("/"), http.StatusForbidden, r.T("The name or the password is wrong."))
	case errors.As(err, new(*identity.Refusal)):
		r.W.Header().Set("Retry-After", "60")
		return p.renderSignIn(r, r.Next("/"), http.StatusTooManyRequests, r.T("Too many wrong passwords. Try again in a minute."))
	case err != nil:
		return err
	}
	return p.enter(r, session, r.Next("/"))
}

func visitor(r *page.Request) identity.Visitor {
	return identity.Visitor{Address: r.Visit.Address, Client: page.Client}
}

// enter puts a session in place of any that the browser had.
func (p Pages) enter(r *page.Request, session identity.Session, next string) error {
	if err := p.Identity.EndSession(r.Context(), r.SessionSecret()); err != nil {
		return err
	}
	r.StartSession(session)
	return r.Redirect(next)
}

func (p Pages) signOut(r *page.Request) error {
	if err := p.Identity.EndSession(r.Context(), r.SessionSecret()); err != nil {
		return err
	}
	r.EndSession()
	if next := r.Next(""); next != "" {
		return r.Redirect("/signin?next=" + url.QueryEscape(next))
	}
	r.Flash(r.T("You have signed out."))
	return r.Redirect("/signin")
}
