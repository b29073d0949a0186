package page

import (
	"errors"
	"strings"
	"time"

	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/sdk/abi"
)

// viewAsCookie holds DATABASE/USER. It is only a wish: each request checks that
// it is an admin's, and is logged, so setting it by hand gains nothing.
const viewAsCookie = "view_as"

// ViewAs has an admin's next pages of a database show what one of its members
// would see, with no right to write.
func (r *Request) ViewAs(database, user string) {
	r.Remember(viewAsCookie, database+"/"+user, time.Time{})
}

// viewedAs returns nil unless admin views their database as somebody else.
func (r *Request) viewedAs(admin *identity.Caller) (*identity.Caller, error) {
	user, wished := strings.CutPrefix(r.Recall(viewAsCookie), admin.Database+"/")
	if !wished || !admin.Admin {
		return nil, nil
	}
	viewed, err := r.site.opts.Identity.Caller(r.Context(), admin.Database, user)
	if missing, ok := errors.AsType[*abi.Error](err); ok && missing.Code == abi.CodeNotFound {
		r.Forget(viewAsCookie)
		// Carrying on as the admin would turn what they took for a harmless try into a write.
		return nil, Refuse(StatusOf(err), r.T("{0} is no longer a member. You are back in your own view.", user))
	}
	if err != nil {
		return nil, err
	}
	viewed.Scopes, viewed.Address, viewed.Client = identity.ScopeRead, admin.Address, Client+", viewed by "+admin.User
	viewed.Origin = admin.Origin
	r.site.opts.Audit.Note(audit.Event{
		Kind: audit.KindCall, Database: admin.Database, User: admin.User, Client: Client, Address: admin.Address, Action: "view as", Detail: viewed.User,
	})
	return viewed, nil
}

func endViewAs(r *Request) error {
	r.Forget(viewAsCookie)
	if database, user, ok := strings.Cut(r.Recall(viewAsCookie), "/"); ok && database != "" {
		return r.Redirect(Path(database, "admin", "members", user))
	}
	return r.Redirect("/")
}
