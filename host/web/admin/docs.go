package admin

import (
	"net/url"
	"slices"

	"cellarer/host/collections"
	"cellarer/host/web/page"
)

// shelf returns the collections of the page: a database's, or all.
func (v *visit) shelf() (collections.Shelf, error) {
	if v.database == "" {
		return v.Collections.All(v.Context())
	}
	return v.Collections.For(v.Context(), v.caller)
}

type docsPage struct {
	Collections []collections.Glimpse
	Found       *collections.SearchResult
}

func (v *visit) docs() error {
	shelf, err := v.shelf()
	if err != nil {
		return err
	}
	data := docsPage{Collections: shelf.Glance(v.Context())}
	query := v.Query("q")
	if query != "" {
		if data.Found, err = shelf.Search(v.Context(), &collections.SearchRequest{Query: query}); err != nil {
			return err
		}
	}
	return v.show("docs", "docs.html", v.T("Documentation"), url.Values{"q": {query}, "audience": {string(collections.Admins)}}, data)
}

// addDocs is Administrator's, since it publishes a folder of the server.
func (v *visit) addDocs() error {
	if err := v.needAdministrator(); err != nil {
		return err
	}
	c := collections.Collection{Name: v.Field("name"), Database: v.database, Folder: v.Field("folder"), Audience: collections.Audience(v.Field("audience"))}
	if _, err := v.Collections.Add(v.Context(), v.by, c); err != nil {
		return v.again(v.plainly(err), v.docs)
	}
	return v.Done(nil, v.T("The collection is added."), v.path("docs"))
}

// ownCollection returns the collection of the page's address, if it is managed
// there: a database's on its pages, and one for all on the server's.
func (v *visit) ownCollection() (collections.Collection, error) {
	shelf, err := v.shelf()
	if err != nil {
		return collections.Collection{}, err
	}
	all := shelf.Collections()
	at := slices.IndexFunc(all, func(c collections.Collection) bool { return c.Name == v.Var("collection") && c.Database == v.database })
	if at < 0 {
		return collections.Collection{}, page.ErrNotFound
	}
	return all[at], nil
}

func (v *visit) setAudience(c collections.Collection) error {
	c.Audience = collections.Audience(v.Field("audience"))
	return v.Done(v.Collections.SetAudience(v.Context(), v.by, c), v.T("Saved."), v.path("docs"))
}

func (v *visit) removeDocs(c collections.Collection) error {
	return v.Done(v.Collections.Remove(v.Context(), v.by, c.Name, c.Database), v.T("The collection is removed. Its folder is untouched."), v.path("docs"))
}
