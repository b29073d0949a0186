package page

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"
	"sync"

	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/server"
)

// Request is one visit to one page.
type Request struct {
	*http.Request
	*Locale

	W http.ResponseWriter
	// Visit is how the request reached the server, and from where.
	Visit server.Visit

	vars map[string]string
	// used are the bundles whose styles and scripts the page needs.
	used []*Bundle
	// account looks the session up, once.
	account func() (*identity.Account, error)
	// member is the signed-in person in the database of the page, and viewing
	// whoever they look at it as.
	member, viewing *identity.Caller
}

// NewRequest prepares a request for a [Handler].
func (s *Site) NewRequest(w http.ResponseWriter, req *http.Request) *Request {
	r := &Request{Request: req, Locale: s.localeOf(req), W: w, Visit: server.VisitOf(req)}
	r.account = sync.OnceValues(r.findAccount)
	return r
}

// uploadMemory is how much of an upload is kept in memory; the rest goes to a temporary file.
const uploadMemory = 4 << 20

func (r *Request) serve(found route) (err error) {
	defer func() {
		if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // net/http compares it so
			panic(cause)
		} else if cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		if r.MultipartForm != nil {
			_ = r.MultipartForm.RemoveAll() // nothing could be done about it
		}
	}()
	if r.Method == http.MethodPost {
		if err := r.readForm(found.maxBytes); err != nil {
			return err
		}
	}
	return found.serve(r)
}

func (r *Request) readForm(maxBytes int64) error {
	if r.site.crossOrigin.Check(r.Request) != nil {
		r.site.opts.Audit.Note(audit.Event{Kind: audit.KindRefusal, Client: Client, Address: r.Visit.Address, Detail: "cross_site"})
		return Refuse(http.StatusForbidden, r.T("This form was sent from another site, so nothing was done."))
	}
	if maxBytes > MaxFormBytes && (r.ContentLength < 0 || r.ContentLength > MaxFormBytes) {
		user, err := r.User()
		if err == nil && r.ContentLength <= maxBytes {
			err = r.Visit.Turn.AwaitLarge(r.Context(), "account "+user)
		}
		if err != nil {
			return r.Refused(err)
		}
	}
	tooLarge := Refuse(http.StatusRequestEntityTooLarge, r.T("What you sent is larger than {0} MB.", (maxBytes+1<<19)>>20))
	if r.ContentLength > maxBytes {
		return tooLarge
	}
	r.Body = http.MaxBytesReader(r.W, r.Body, maxBytes)
	err := r.ParseForm()
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); err == nil && kind == "multipart/form-data" {
		err = r.ParseMultipartForm(uploadMemory)
	}
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return tooLarge
	case err != nil:
		return Refuse(http.StatusBadRequest, r.T("The form did not arrive whole. Send it again."))
	}
	return nil
}

// Var returns a part of the path by its name in the route.
func (r *Request) Var(name string) string {
	text, _ := url.PathUnescape(r.vars[name]) // net/http has refused a malformed path
	return text
}

// Query returns a parameter of the address.
func (r *Request) Query(name string) string { return r.URL.Query().Get(name) }

// Field returns a field of the form that was posted, without spaces around it.
func (r *Request) Field(name string) string { return strings.TrimSpace(r.PostFormValue(name)) }

// WantsJSON reports whether one of our scripts has sent the request.
func (r *Request) WantsJSON() bool {
	return strings.HasPrefix(r.Header.Get("Accept"), "application/json")
}

// Path joins parts into a path of the site, escaping each.
func Path(parts ...string) string {
	var path strings.Builder
	for _, part := range parts {
		path.WriteString("/" + url.PathEscape(part))
	}
	return path.String()
}

// Redirect sends the browser to a path of the site, or to a whole address.
func (r *Request) Redirect(path string) error {
	r.W.Header().Set("Location", r.Link(path))
	r.W.WriteHeader(http.StatusSeeOther)
	return nil
}

// Next returns the parameter or field `next` if it is a path of the site, and
// otherwise the one given.
func (r *Request) Next(otherwise string) string {
	if next := r.FormValue("next"); isLocal(next) {
		return next
	}
	return otherwise
}

// isLocal allows for browsers, which read a backslash as a slash, and drop tabs and newlines.
func isLocal(path string) bool {
	return strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//") &&
		!strings.ContainsFunc(path, func(c rune) bool { return c <= ' ' || c == 0x7f || c == '\\' })
}

// here is the page to come back to: this one, or the one whose form was posted.
func (r *Request) here() string {
	if r.Method != http.MethodPost {
		return r.URL.RequestURI()
	}
	if from, err := url.Parse(r.Referer()); err == nil {
		if path, ok := strings.CutPrefix(from.RequestURI(), r.site.base); ok && isLocal(path) {
			return path
		}
	}
	return "/"
}
