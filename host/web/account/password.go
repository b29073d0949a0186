package account

import (
	"errors"
	"net/http"

	"cellarer/host/identity"
	"cellarer/host/web/page"
)

// passwordErrors stand beside the fields of the password form.
type passwordErrors struct{ Current, New, Again string }

func (p *pages) changePassword(r *page.Request) error {
	user, err := r.User()
	if err != nil {
		return err
	}
	next := r.PostFormValue("new")
	if next != r.PostFormValue("again") {
		return p.show(r, passwordErrors{Again: r.T("The two passwords differ.")}, http.StatusUnprocessableEntity)
	}
	session, err := p.admission.ChangePassword(r.Context(), user, r.PostFormValue("current"), next, r.Visit.Visitor)
	switch {
	case errors.Is(err, identity.ErrWrongPassword):
		return p.show(r, passwordErrors{Current: r.T("This is not your current password.")}, http.StatusUnprocessableEntity)
	case errors.Is(err, identity.ErrPasswordLength):
		length := r.T("Use {0} to {1} characters.", identity.MinPasswordLength, identity.MaxPasswordLength)
		return p.show(r, passwordErrors{New: length}, http.StatusUnprocessableEntity)
	case errors.As(err, new(*identity.Refusal)):
		return p.show(r, passwordErrors{Current: r.T("Too many wrong passwords. Try again later.")}, http.StatusTooManyRequests)
	case err != nil:
		return err
	}
	r.StartSession(session)
	r.Flash(r.T("Your password is changed. Your other browsers are signed out, and your apps disconnected."))
	return r.Redirect("/account")
}
