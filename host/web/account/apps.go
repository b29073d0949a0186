package account

import (
	"html/template"
	"net/url"
	"strconv"

	"cellarer/host/identity"
	"cellarer/host/web/page"
)

// Apps is a list of connected apps.
type Apps struct {
	Connections []identity.Connection
	// Action takes the form that disconnects one, with the fields user and id.
	Action string
	// Everyones says that they are of several people.
	Everyones bool
}

// Card shows the apps.
func (a Apps) Card(r *page.Request) (template.HTML, error) { return r.HTML(Bundle, "apps.html", a) }

// Home says where an app's sign-ins are sent, which, unlike its name, it cannot make up.
func (Apps) Home(c identity.Connection) string {
	address, err := url.Parse(c.RedirectURI)
	switch {
	case err != nil:
		return c.RedirectURI
	case address.Scheme == "https" || address.Scheme == "http":
		return address.Hostname()
	}
	return address.Scheme + ":"
}

// Disconnect ends the connection of a user's that the form names.
func Disconnect(r *page.Request, directory *identity.Directory, user, back string) error {
	by, err := r.Actor()
	if err != nil {
		return err
	}
	id, err := strconv.ParseInt(r.Field("id"), 10, 64)
	if err != nil {
		return page.ErrNotFound
	}
	return r.Done(directory.Disconnect(r.Context(), by, user, id), r.T("The app is disconnected."), back)
}
