package oauth

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const maxURLLength = 512

// browserSchemes are acted on by a browser itself, and so are no app's own.
var browserSchemes = []string{"about", "blob", "data", "file", "filesystem", "ftp", "javascript", "vbscript", "view-source", "ws", "wss"}

// parseURL takes only an absolute URL that Go and a browser read alike, and whose
// host cannot be made to look like another's.
func parseURL(text string) (*url.URL, bool) {
	odd := func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' || r == '#' }
	if len(text) > maxURLLength || strings.ContainsFunc(text, odd) {
		return nil, false
	}
	u, err := url.Parse(text)
	return u, err == nil && u.Scheme != "" && u.Opaque == "" && u.User == nil && !strings.ContainsFunc(u.Host, odd)
}

func onLoopback(u *url.URL) bool {
	addr, _ := netip.ParseAddr(u.Hostname())
	return addr.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

// Private reports whether what is sent to a URL is safe on its way: under TLS, or on loopback.
func Private(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "https" && u.Hostname() != "" || u.Scheme == "http" && onLoopback(u))
}

func checkRedirect(text string) *Error {
	u, ok := parseURL(text)
	switch {
	case !ok:
		return Errorf(InvalidRedirectURI, "a redirect address must be an absolute URL of at most %d ASCII characters, without a user or a fragment", maxURLLength)
	case slices.Contains(browserSchemes, u.Scheme), (u.Scheme == "http" || u.Scheme == "https") && !Private(text):
		return Errorf(InvalidRedirectURI, "%s cannot be a redirect address; use https, http on loopback, or a scheme of the app's own", text)
	}
	return nil
}

// sameRedirect compares exactly, but for the port on loopback, which an app
// learns only when it starts to listen (RFC 8252).
func sameRedirect(registered, asked string) bool {
	if registered == asked {
		return true
	}
	portless := func(text string) string {
		u, ok := parseURL(text)
		if !ok || u.Scheme != "http" || !onLoopback(u) {
			return ""
		}
		return strings.Replace(text, u.Host, u.Hostname(), 1)
	}
	want := portless(registered)
	return want != "" && want == portless(asked)
}

// Destination is where a redirect leads, in the terms that a person can judge.
type Destination struct {
	// Name is a web site's host, or an app's own scheme with its host.
	Name string
	// Local says that the code goes to a program on the person's own device.
	Local bool
}

// DestinationOf describes a redirect address that has been accepted.
func DestinationOf(redirectURI string) Destination {
	switch u, ok := parseURL(redirectURI); {
	case !ok:
		return Destination{}
	case u.Scheme == "http" || u.Scheme == "https":
		return Destination{Name: u.Host, Local: onLoopback(u)}
	default:
		return Destination{Name: u.Scheme + "://" + u.Host, Local: true}
	}
}
