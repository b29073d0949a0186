package webtest

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/web/page"
)

// Visitor asks for pages as a browser would, keeping cookies and following redirects.
type Visitor struct {
	// Header is sent with every request.
	Header http.Header
	Client *http.Client

	tb  testing.TB
	url string
}

// Visit returns a visitor who is signed in as user, or not at all if it is empty.
func Visit(tb testing.TB, h *hosttest.Host, user string) *Visitor {
	tb.Helper()
	jar, err := cookiejar.New(nil)
	h.Check(err)
	address, err := url.Parse(h.URL)
	h.Check(err)
	if user != "" {
		jar.SetCookies(address, sessionCookies(tb, h, user))
	}
	pool := &http.Transport{}
	tb.Cleanup(pool.CloseIdleConnections)
	return &Visitor{Header: http.Header{"Accept": {"text/html"}}, Client: &http.Client{Jar: jar, Transport: pool}, tb: tb, url: h.URL}
}

func sessionCookies(tb testing.TB, h *hosttest.Host, user string) []*http.Cookie {
	tb.Helper()
	session, err := h.Identity.StartSession(tb.Context(), user, identity.Visitor{})
	h.Check(err)
	recorder := httptest.NewRecorder()
	page.NewSite(page.Options{}).NewRequest(recorder, httptest.NewRequest(http.MethodGet, "/", nil)).StartSession(session)
	answer := recorder.Result()
	defer answer.Body.Close()
	cookies := answer.Cookies()
	for _, cookie := range cookies {
		cookie.Expires = time.Time{} // the test's clock need not be today's
	}
	return cookies
}

// Answer is the page that a request ended at.
type Answer struct {
	Status int
	// Path includes the query.
	Path   string
	Header http.Header
	Body   string

	tb testing.TB
}

// Get asks for a page.
func (v *Visitor) Get(path string) *Answer {
	v.tb.Helper()
	return v.Send(http.MethodGet, path, "", nil)
}

// Post sends a form.
func (v *Visitor) Post(path string, form url.Values) *Answer {
	v.tb.Helper()
	return v.Send(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

// Send makes any request.
func (v *Visitor) Send(method, path, contentType string, body io.Reader) *Answer {
	v.tb.Helper()
	request, err := http.NewRequestWithContext(v.tb.Context(), method, v.url+path, body)
	check(v.tb, err)
	request.Header = v.Header.Clone()
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	response, err := v.Client.Do(request)
	check(v.tb, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	check(v.tb, err)
	return &Answer{Status: response.StatusCode, Path: response.Request.URL.RequestURI(), Header: response.Header, Body: string(content), tb: v.tb}
}

// Text returns the page's words without markup, parted by single spaces.
func (a *Answer) Text() string {
	var words []string
	for tokens := html.NewTokenizer(strings.NewReader(a.Body)); tokens.Next() != html.ErrorToken; {
		if token := tokens.Token(); token.Type == html.TextToken {
			words = append(words, strings.Fields(token.Data)...)
		}
	}
	return strings.Join(words, " ")
}

// Want fails the test unless the page has the status, and its Text each of the texts.
func (a *Answer) Want(status int, texts ...string) *Answer {
	a.tb.Helper()
	all := a.Text()
	if a.Status != status {
		a.tb.Fatalf("%s has the status %d, want %d: %s", a.Path, a.Status, status, all)
	}
	for _, text := range texts {
		if !strings.Contains(all, text) {
			a.tb.Fatalf("%s lacks %q: %s", a.Path, text, all)
		}
	}
	return a
}

// Lacks fails the test if any of the texts is in the page, its markup included.
func (a *Answer) Lacks(texts ...string) *Answer {
	a.tb.Helper()
	all := a.Text()
	for _, text := range texts {
		searched := a.Body + "\n" + all
		if len(text) <= longestByChance {
			searched = random.ReplaceAllString(searched, " ")
		}
		if strings.Contains(searched, text) {
			a.tb.Fatalf("%s shows %q: %s", a.Path, text, all)
		}
	}
	return a
}

// Find returns the first group of a regular expression's first match in the page's markup, unescaped.
func (a *Answer) Find(pattern string) string {
	a.tb.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(a.Body)
	if len(match) < 2 {
		a.tb.Fatalf("%s has nothing like %s: %s", a.Path, pattern, a.Text())
	}
	return html.UnescapeString(match[1])
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// random matches tokens, ids and ports, in which a text of up to longestByChance bytes may turn up by chance.
var random = regexp.MustCompile(`[\w-]{16,}|127\.0\.0\.1:\d+`)

const longestByChance = 4
