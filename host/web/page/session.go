package page

import (
	"errors"
	"net/http"

	"cellarer/host/audit"
	"cellarer/host/fair"
	"cellarer/host/identity"
)

// Client names the pages in history and in the audit log.
const Client = "web"

// StartSession signs the browser in, from its next request on.
func (r *Request) StartSession(session identity.Session) {
	r.Remember("session", session.Secret, session.ExpiresAt)
	r.Forget(viewAsCookie)
}

// EndSession has the browser forget its session.
func (r *Request) EndSession() {
	r.Forget("session")
	r.Forget(viewAsCookie)
}

// SessionSecret returns what the browser presents, which may be worthless.
func (r *Request) SessionSecret() string { return r.Recall("session") }

func (r *Request) findAccount() (*identity.Account, error) {
	secret := r.SessionSecret()
	if secret == "" {
		return nil, nil
	}
	return r.site.opts.Identity.SignedIn(r.Context(), secret)
}

// Account returns who is signed in, or nil.
func (r *Request) Account() (*identity.Account, error) { return r.account() }

// User returns the name of who is signed in, or [ErrSignIn].
func (r *Request) User() (string, error) {
	account, err := r.account()
	if err != nil {
		return "", err
	}
	if account == nil {
		return "", ErrSignIn
	}
	return account.Name, nil
}

// Actor is who is signed in, as the audit log names them.
func (r *Request) Actor() (audit.Actor, error) {
	user, err := r.User()
	return audit.Actor{User: user, Client: Client}, err
}

// Caller admits the visitor to a database: as a member, as whom an admin views
// it, or anonymously where that is allowed. The error is the answer to give.
func (r *Request) Caller(database string) (*identity.Caller, error) {
	caller, err := r.OwnCaller(database)
	if err != nil {
		return nil, err
	}
	if r.viewing != nil {
		return r.viewing, nil
	}
	return caller, nil
}

// OwnCaller is Caller without "view as", for the pages that are about the visitor's own rights.
func (r *Request) OwnCaller(database string) (*identity.Caller, error) {
	if r.member != nil && r.member.Database == database {
		return r.member, nil
	}
	account, err := r.account()
	if err != nil {
		return nil, err
	}
	if database == "" { // which admission would read as the only one
		return nil, ErrNotFound
	}
	caller, err := r.site.opts.Admission.Admit(r.Context(), identity.Request{
		Database: database, Credential: identity.Browser(account), Address: r.Visit.Address, Client: Client, Origin: r.Visit.URL,
	})
	if err == nil {
		err = r.Visit.Turn.Await(r.Context(), caller)
	}
	if err != nil {
		return nil, r.Refused(err)
	}
	if r.viewing, err = r.viewedAs(caller); err != nil {
		return nil, err
	}
	r.member = caller
	return caller, nil
}

// Refused words a refusal of admission, or of a queue, for the visitor.
func (r *Request) Refused(err error) error {
	if busy, ok := errors.AsType[*fair.Busy](err); ok {
		return Refuse(busy.Status(), r.T("The server is busy, so nothing was done. Try again in a moment."))
	}
	refusal, ok := errors.AsType[*identity.Refusal](err)
	if !ok {
		return err
	}
	switch refusal.Reason {
	case identity.ReasonNoToken:
		return ErrSignIn
	case identity.ReasonNotMember:
		return ErrNotFound
	case identity.ReasonAddress:
		return Refuse(http.StatusForbidden, r.T("This database cannot be used from your address, {0}. One of its admins can allow it.", r.Visit.Address))
	case identity.ReasonSeats:
		return Refuse(http.StatusForbidden, r.T("All seats of this database are taken. Try again later, or ask one of its admins for more."))
	case identity.ReasonRate:
		return Refuse(http.StatusTooManyRequests, r.T("Too many requests. Try again in a minute."))
	}
	return err
}
