package oauth

import (
	"net/url"
	"strings"
	"testing"
)

func FuzzRedirect(f *testing.F) {
	f.Add("http://127.0.0.1:5000/back", "http://127.0.0.1:6000/back")
	f.Add("http://[::1]/back?a=1", "http://[::1]:7/back?a=1")
	f.Add("http://localhost/", "http://localhost:1@evil.example/")
	f.Add("https://app.example/", "https://app.example:8443/")
	f.Add("cursor://app/back", "cursor://app/back")
	f.Fuzz(func(t *testing.T, registered, asked string) {
		if checkRedirect(registered) != nil || !sameRedirect(registered, asked) {
			return
		}
		want, _ := url.Parse(registered)
		got, err := url.Parse(asked)
		if err != nil || checkRedirect(asked) != nil || got.Scheme != want.Scheme || got.Hostname() != want.Hostname() || got.RequestURI() != want.RequestURI() {
			t.Fatalf("%q passes for %q", asked, registered)
		}
		if got.Host != want.Host && !DestinationOf(asked).Local {
			t.Fatalf("%q has another port than %q", asked, registered)
		}
	})
}

func FuzzResource(f *testing.F) {
	const issuer = "https://mcp.example"
	for _, seed := range []string{"/shop", ":443/shop/", "/shop/api.aspx", "/shop/signed-in", ".evil.example/shop", "@evil.example/shop", "/shop?x", "/shop/../crm"} {
		f.Add(issuer + seed)
	}
	f.Fuzz(func(t *testing.T, resource string) {
		database, fault := databaseOf(issuer, resource)
		if fault != nil || resource == "" {
			return
		}
		u, err := url.Parse(resource)
		if err != nil || u.Scheme != "https" || strings.ToLower(u.Hostname()) != "mcp.example" || database != "" && strings.Split(u.Path, "/")[1] != database {
			t.Fatalf("%q names the database %q", resource, database)
		}
	})
}
