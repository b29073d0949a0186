package app

import (
	"cmp"
	"embed"
	"net/http"

	"cellarer/host/registry"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
)

//go:embed templates messages.toml assets
var files embed.FS

// Bundle has the pages' templates, texts and scripts.
var Bundle = page.NewBundle("app", files, nil)

// maxFormBytes bounds a form with all its files and images.
const maxFormBytes = 40 << 20

// pages has what the handlers need besides a visit.
type pages struct {
	*screen.Services

	site  *page.Site
	tools *registry.Registry
}

// Mount adds the pages to a site. It comes after all that has a word of its own where these routes have an id.
func Mount(site *page.Site, services *screen.Services, tools *registry.Registry) {
	p, handle := &pages{services, site, tools}, services.Handle
	site.Add(Bundle)
	site.Get("/{database}", handle(serveHome))
	site.Get("/{database}/search", handle(serveSearch))
	site.Get("/{database}/attachments/{attachment}", handle(serveAttachment))

	const entity = "/{database}/types/{type}/{id}"
	for _, path := range []string{"/{database}/forms/{form}", "/{database}/forms/{form}/{id}", "/{database}/types/{type}/new", entity} {
		site.Get(path, handle(p.serveForm))
		site.Upload(path, maxFormBytes, handle(p.submitForm))
	}
	site.Get(entity+"/history", handle(serveHistory))
	site.Get(entity+"/values/{property}", handle(serveBinary))
	site.Post(entity+"/undo", handle(undo))
	site.Post(entity+"/shares", handle(share))
	site.Upload(entity+"/attachments", maxFormBytes, handle(attach))
}

// needsMember answers an anonymous caller, who may be signed in but no member of this database.
func needsMember(v *screen.Visit) error {
	account, err := v.Account()
	if account == nil {
		return cmp.Or(err, page.ErrSignIn)
	}
	return page.Refuse(http.StatusForbidden, v.T("Ask an admin to give you rights to the data that you need."))
}

// finish leads back to the page of a small form, and says there how it went.
func finish(v *screen.Visit, err error, done string) error {
	if err == nil {
		v.Flash(done)
	} else if text, ok := v.Explain(err); ok {
		v.FlashError(page.Sentence(text))
	} else {
		return err
	}
	return v.Redirect(v.Next(v.EntityPath(v.Name("type"), v.Name("id"))))
}
