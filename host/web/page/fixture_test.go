package page_test

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"testing"
	"testing/fstest"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/web/page"
	"cellarer/host/web/webtest"
	"cellarer/sdk/abi"
)

var bundle = page.NewBundle("test", fstest.MapFS{
	"templates/text.html":   {Data: []byte(`<h1>{{.}}</h1><a href="{{link (path "a/b" "c d")}}">{{t "Search"}}</a>`)},
	"templates/inline.html": {Data: []byte(`<h1 style="display: none">untouched</h1><script>document.querySelector("h1").append("!")</script>`)},
	"assets/test.css":       {Data: []byte("h1 { margin: 0; }")},
	"messages.toml": {Data: []byte(`"Search" = { cs = "Hledání", et = "Otsing" }
		"{0} rows in {1}" = { en = "{0} row in {1}|{0} rows in {1}", cs = "{1}: {0} řádek|{1}: {0} řádky|{1}: {0} řádků", et = "{0} rida|{0} rida" }`)},
}, nil)

// site is a host with pages of the test's own, in which ada is an admin of shop and jane a member.
type site struct {
	*hosttest.Host

	t *testing.T
}

func newSite(t *testing.T, publicURL string) *site {
	h := hosttest.New(t)
	h.Create("shop")
	h.Create("other")
	h.AddMember(identity.Member{Database: "shop", Name: "ada", Admin: true})
	h.AddMember(identity.Member{Database: "other", Name: "ada"})
	h.AddMember(identity.Member{Database: "shop", Name: "jane"})

	pages := page.NewSite(page.Options{Identity: h.Identity, Admission: h.Admission, Audit: h.Audit, PublicURL: publicURL, Logger: h.Logger})
	mount(pages)
	served := httptest.NewServer(pages)
	t.Cleanup(served.Close)
	h.URL = served.URL
	return &site{h, t}
}

func (s *site) visit(user string) *webtest.Visitor { return webtest.Visit(s.t, s.Host, user) }

func mount(s *page.Site) {
	say := func(r *page.Request, text string) error {
		return r.Render(bundle, page.View{Template: "text.html", Data: text})
	}
	s.Add(bundle)
	s.Get("/signin", func(r *page.Request) error { return say(r, "sign in for "+r.Next("nothing")) })
	s.Get("/_test/say/{text}", func(r *page.Request) error { return say(r, r.Var("text")) })
	s.Get("/_test/inline", func(r *page.Request) error { return r.Render(bundle, page.View{Template: "inline.html"}) })
	s.Get("/_test/broken", func(*page.Request) error { return errors.New("a secret cause") })
	s.Get("/_test/panic", func(*page.Request) error { panic("a secret cause") })
	s.Get("/_test/refused", func(r *page.Request) error {
		return abi.Errorf(abi.CodeConflict, "the name `<b>` is taken").WithHint("%s", r.Query("hint"))
	})
	s.Post("/_test/flash", func(r *page.Request) error { return r.Done(nil, r.Field("text"), "/_test/say/done") })
	s.Upload("/_test/upload", 3<<20, func(r *page.Request) error { return say(r, fmt.Sprint(len(r.Field("text")), " bytes")) })
	s.Post("/_test/view/{database}/{user}", func(r *page.Request) error {
		r.ViewAs(r.Var("database"), r.Var("user"))
		return r.Redirect(page.Path("_test", "as", r.Var("database")))
	})
	s.Get("/_test/as/{database}", func(r *page.Request) error {
		caller, err := r.Caller(r.Var("database"))
		if err != nil {
			return err
		}
		folder := page.Link{Label: "Sales", Icon: "folder", Links: []page.Link{{Label: "Deals", Path: "/", Current: true}}}
		return r.Render(bundle, page.View{
			Template: "text.html", Data: fmt.Sprintf("[%s] admin=%t may %s.", caller.User, caller.Admin, caller.Scopes),
			Shell: &page.Shell{Database: caller.Database, Nav: []page.Group{{Label: "Apps", Links: []page.Link{folder}}}, Search: &page.Search{Path: "/"}},
		})
	})
}
