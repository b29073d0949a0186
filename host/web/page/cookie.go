package page

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"strings"
	"time"

	"cellarer/host/plaintext"
)

// cookie returns one that scripts cannot read and other sites' forms do not send.
func (s *Site) cookie(name string) *http.Cookie {
	c := &http.Cookie{
		Name: "cellarer_" + name, Path: cmp.Or(s.base, "/"),
		HttpOnly: true, Secure: strings.HasPrefix(s.origin, "https:"), SameSite: http.SameSiteLaxMode,
	}
	if c.Secure && s.base == "" {
		c.Name = "__Host-" + c.Name // which a sibling domain cannot set
	}
	return c
}

func (s *Site) recall(r *http.Request, name string) string {
	c, err := r.Cookie(s.cookie(name).Name)
	if err != nil {
		return ""
	}
	text, err := base64.RawURLEncoding.DecodeString(c.Value)
	if err != nil {
		return ""
	}
	return string(text)
}

// Remember keeps a short text in the browser until a time, or with a zero time
// until the browser is closed. The visitor can change it.
func (r *Request) Remember(name, text string, until time.Time) {
	c := r.site.cookie(name)
	c.Value, c.Expires = base64.RawURLEncoding.EncodeToString([]byte(text)), until
	http.SetCookie(r.W, c)
}

// Recall returns what the browser remembers under a name, if anything.
func (r *Request) Recall(name string) string { return r.site.recall(r.Request, name) }

// Forget undoes Remember.
func (r *Request) Forget(name string) {
	c := r.site.cookie(name)
	c.MaxAge = -1
	http.SetCookie(r.W, c)
}

// Notice is a line that a page shows above its content.
type Notice struct {
	Text string
	// Bad marks a failure.
	Bad bool
}

// maxFlashBytes keeps a flash within what browsers store of a cookie.
const maxFlashBytes = 2000

// Flash has the next page say that something was done.
func (r *Request) Flash(text string) { r.flash("+" + text) }

// FlashError has the next page say that something failed.
func (r *Request) FlashError(text string) { r.flash("-" + text) }

func (r *Request) flash(text string) {
	r.Remember("flash", plaintext.Clip(text, maxFlashBytes), time.Time{})
}

func (r *Request) takeFlash() *Notice {
	text := r.Recall("flash")
	if text == "" {
		return nil
	}
	r.Forget("flash")
	return &Notice{Text: strings.ToValidUTF8(text[1:], ""), Bad: text[0] == '-'}
}
