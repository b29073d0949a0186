package account

import (
	"html/template"
	"strconv"

	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/host/store"
	"cellarer/host/web/page"
)

// Apps is a list of connected apps.
type Apps struct {
	Connections []identity.Connection
	// Action takes the form that disconnects one, with the fields user and id.
	Action string
	// Everyones says that they are of several people.
	Everyones bool
	// Addresses are those by which the visitor can connect another.
	Addresses []string
}

// Card shows the apps.
func (a Apps) Card(r *page.Request) (template.HTML, error) { return r.HTML(Bundle, "apps.html", a) }

// Home says where an app's sign-ins are sent, which, unlike its name, it cannot make up.
func (Apps) Home(c identity.Connection) string {
	return oauth.DestinationOf(c.RedirectURI).Name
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

// Address returns what to give an AI tool that connects by signing in, or
// nothing if the server does not offer that.
func Address(r *page.Request, record *store.Database) string {
	if r.Visit.OAuthOff() != nil {
		return ""
	}
	address := r.Visit.URL + page.Path(record.Name)
	if record.Anonymous { // the plain one would never ask
		address += oauth.SignedInPath
	}
	return address
}
