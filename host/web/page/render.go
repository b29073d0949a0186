package page

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"cellarer/host/server"
)

// View is a whole page.
type View struct {
	// Template is what stands in <main>, with the page's <h1>. Its dot is Data.
	Template string
	Data     any
	Title    string
	// Status is 200 if zero.
	Status int
	// Shell puts the page beside a sidebar. Without it the page is a narrow card.
	Shell *Shell
	// Notice replaces the flash message.
	Notice *Notice
	// LeavesSite lets the page's forms be answered with a redirect to another site.
	LeavesSite bool
}

func (l *Locale) parse(bundle *Bundle) (*template.Template, error) {
	return template.New(bundle.name).Option("missingkey=zero").Funcs(template.FuncMap{
		"link": l.Link, "path": Path, "number": l.Number, "date": l.Date, "datetime": l.DateTime, "moment": l.Moment,
		"icon": Icon, "prose": prose, "lang": func() string { return l.Lang },
		"t":     func(key string, args ...any) string { return l.translate(bundle, key, args) },
		"asset": func(name string) string { return l.Link(bundle.assetPath(name)) },
	}).Funcs(bundle.funcs).ParseFS(bundle.files, "templates/*.html")
}

// prose sets what stands between backticks, as in our errors, as code.
func prose(text string) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(text), "`")
	for i := 1; i < len(parts); i += 2 {
		if i == len(parts)-1 {
			parts[i] = "`" + parts[i]
		} else {
			parts[i] = "<code>" + parts[i] + "</code>"
		}
	}
	return template.HTML(strings.Join(parts, ""))
}

// HTML renders one of a bundle's templates.
func (l *Locale) HTML(bundle *Bundle, name string, data any) (template.HTML, error) {
	parsed := l.templates[bundle]
	if parsed == nil {
		return "", fmt.Errorf("the bundle %s was not added to the site", bundle.name)
	}
	set, err := parsed()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = set.ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err
}

// HTML renders a part of the page, whose layout then links the bundle's styles and scripts.
func (r *Request) HTML(bundle *Bundle, name string, data any) (template.HTML, error) {
	r.Use(bundle)
	return r.Locale.HTML(bundle, name, data)
}

// Use has the page link a bundle's styles and scripts, though nothing of it is rendered yet.
func (r *Request) Use(bundle *Bundle) {
	if !slices.Contains(r.used, bundle) {
		r.used = append(r.used, bundle)
	}
}

// Render answers with a page.
func (r *Request) Render(bundle *Bundle, view View) error {
	content, err := r.HTML(bundle, view.Template, view.Data)
	if err != nil {
		return err
	}
	html, err := r.Locale.HTML(Kit, "layout.html", r.layout(view, content))
	if err != nil {
		return err
	}
	if view.LeavesSite {
		// Browsers hold the redirect that answers a form to form-action too.
		r.W.Header().Set("Content-Security-Policy", policy)
	}
	r.send(cmp.Or(view.Status, http.StatusOK), htmlType, []byte(html))
	return nil
}

// JSON answers a script.
func (r *Request) JSON(status int, value any) error {
	var body bytes.Buffer
	if err := json.NewEncoder(&body).Encode(value); err != nil {
		return err
	}
	r.send(status, "application/json", body.Bytes())
	return nil
}

const htmlType = "text/html; charset=utf-8"

func (r *Request) send(status int, contentType string, body []byte) {
	r.W.Header().Set("Content-Type", contentType)
	server.AdviseRetry(r.W.Header(), status)
	r.W.WriteHeader(status)
	_, _ = r.W.Write(body) // the visitor has gone
}
