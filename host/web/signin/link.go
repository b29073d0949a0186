package signin

import (
	"errors"
	"net/http"

	"cellarer/host/identity"
	"cellarer/host/web/page"
)

type passwordForm struct {
	User      string
	MinLength int
	// Replaces says that the account has a password already.
	Replaces bool
}

// openLink uses up only an entry link. One that sets a password is sent by
// mail, and so is opened by scanners before its owner sees it.
func (p Pages) openLink(r *page.Request) error {
	account, setsPassword, err := p.Identity.LookAtLink(r.Context(), r.Var("secret"))
	switch {
	case err != nil:
		return linkFailure(r, err)
	case setsPassword || r.Method == http.MethodHead:
		return renderPassword(r, account, http.StatusOK, "")
	}
	return p.useLink(r)
}

func renderPassword(r *page.Request, account *identity.Account, status int, problem string) error {
	return r.Render(Bundle, page.View{
		Template: "password.html", Title: r.T("Choose a password"), Status: status, Notice: bad(problem),
		Data: passwordForm{User: account.Name, MinLength: identity.MinPasswordLength, Replaces: account.HasPassword},
	})
}

func (p Pages) useLink(r *page.Request) error {
	account, _, err := p.Identity.LookAtLink(r.Context(), r.Var("secret"))
	if err != nil {
		return linkFailure(r, err)
	}
	password := r.PostFormValue("password")
	if password != r.PostFormValue("again") {
		return renderPassword(r, account, http.StatusUnprocessableEntity, r.T("The two passwords differ."))
	}
	session, err := p.Identity.UseLink(r.Context(), r.Var("secret"), password, visitor(r))
	if errors.Is(err, identity.ErrPasswordLength) {
		return renderPassword(r, account, http.StatusUnprocessableEntity,
			r.T("A password has {0} to {1} characters.", identity.MinPasswordLength, identity.MaxPasswordLength))
	}
	if err != nil {
		return linkFailure(r, err)
	}
	return p.enter(r, session, r.Next("/"))
}

func linkFailure(r *page.Request, err error) error {
	if errors.Is(err, identity.ErrLinkGone) {
		return page.Refuse(http.StatusGone, r.T("This link has been used, has expired, or has been replaced by a newer one. An admin can make you another."))
	}
	return err
}
