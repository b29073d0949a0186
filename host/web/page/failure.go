package page

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cellarer/sdk/abi"
)

var (
	// ErrNotFound answers for a page that does not exist, or that is hidden from the visitor.
	ErrNotFound error = &refusal{status: http.StatusNotFound}
	// ErrSignIn leads the visitor to sign in, and then back.
	ErrSignIn error = &refusal{status: http.StatusUnauthorized}
)

type refusal struct {
	status int
	text   string
}

func (e *refusal) Error() string { return http.StatusText(e.status) + ": " + e.text }

// Refuse returns an error that is answered with a status, and a text that is
// already in the visitor's language.
func Refuse(status int, text string) error { return &refusal{status, text} }

var statusOfCode = map[abi.Code]int{
	abi.CodeInvalid: http.StatusUnprocessableEntity, abi.CodeNotFound: http.StatusNotFound, abi.CodeForbidden: http.StatusForbidden,
	abi.CodeConflict: http.StatusConflict, abi.CodeLimit: http.StatusUnprocessableEntity, abi.CodeTimeout: http.StatusGatewayTimeout,
	abi.CodeScript: http.StatusUnprocessableEntity, abi.CodePlugin: http.StatusBadGateway, abi.CodeUnavailable: http.StatusServiceUnavailable,
}

// StatusOf returns the HTTP status that stands for an error.
func StatusOf(err error) int {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status
	}
	if failure, ok := errors.AsType[*abi.Error](err); ok && statusOfCode[failure.Code] != 0 {
		return statusOfCode[failure.Code]
	}
	return http.StatusInternalServerError
}

// cureElsewhere matches a part of a hint that names a command, an option or a tool, which are of no use in a browser.
var cureElsewhere = regexp.MustCompile("`cellarer | --|" + `\b((get|list|search|aggregate|write|delete)_(entit(y|ies)(_types?)?|history|model)|explain_access|undo_change|run_query)\b`)

// Problem returns what the visitor may be told of an error. If there is
// nothing, the handler should return the error.
func (r *Request) Problem(err error) (text string, ok bool) {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.text, refused.text != ""
	}
	if failure, ok := errors.AsType[*abi.Error](err); ok {
		cures := slices.DeleteFunc(strings.Split(failure.Hint, "; "), cureElsewhere.MatchString)
		return strings.TrimSpace(Sentence(failure.Message) + " " + Sentence(strings.Join(cures, "; "))), true
	}
	return "", false
}

// Sentence gives a refusal a capital and a full stop.
func Sentence(text string) string {
	if text == "" {
		return ""
	}
	if last, _ := utf8.DecodeLastRuneInString(text); !strings.ContainsRune(".?!…", last) {
		text += "."
	}
	// A first word such as a name with an underscore or a capital is spelled as it must be typed.
	if word, _, _ := strings.Cut(text, " "); strings.ContainsFunc(strings.TrimRight(word, ".,:!?"), func(c rune) bool { return !unicode.IsLower(c) }) {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

type failurePage struct {
	Status      int
	Title, Text string
}

func (r *Request) fail(err error) {
	wantsJSON := r.WantsJSON()
	if errors.Is(err, ErrSignIn) && !wantsJSON {
		_ = r.Redirect("/signin?next=" + url.QueryEscape(r.here())) // it never fails
		return
	}
	failure := r.describe(err)
	if wantsJSON {
		err = r.JSON(failure.Status, struct {
			Error *abi.Error `json:"error"`
		}{abi.Errorf(codeOf(err, failure.Status), "%s", failure.Text)})
	} else {
		r.used = nil
		err = r.Render(Kit, View{Template: "failure.html", Title: failure.Title, Status: failure.Status, Data: failure})
	}
	if err != nil {
		http.Error(r.W, failure.Text, failure.Status)
	}
}

func codeOf(err error, status int) abi.Code {
	if failure, ok := errors.AsType[*abi.Error](err); ok {
		return failure.Code
	}
	switch {
	case status == http.StatusNotFound:
		return abi.CodeNotFound
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return abi.CodeForbidden
	case status >= http.StatusInternalServerError:
		return abi.CodeUnavailable
	}
	return abi.CodeInvalid
}

func (r *Request) describe(err error) failurePage {
	failure := failurePage{Status: StatusOf(err), Title: r.T("That did not work"), Text: r.T("The cause is in the server's log. Try again in a moment.")}
	switch failure.Status {
	case http.StatusNotFound:
		failure.Title, failure.Text = r.T("Nothing here"), r.T("This page does not exist, or you may not see it.")
	case http.StatusUnauthorized:
		failure.Text = r.T("You are signed out. Sign in again.")
	case http.StatusForbidden:
		failure.Title = r.T("Not allowed")
	}
	if text, ok := r.Problem(err); ok {
		failure.Text = text
	} else if failure.Status == http.StatusInternalServerError && !errors.Is(err, context.Canceled) {
		r.site.opts.Logger.Error("a page failed", "path", r.URL.Path, "error", err)
	}
	return failure
}

// Done ends an action that has no form to show again: it leads to a page, which
// says text or, if the action failed, why.
func (r *Request) Done(err error, text, path string) error {
	if err == nil {
		r.Flash(text)
	} else if problem, ok := r.Problem(err); ok {
		r.FlashError(problem)
	} else {
		return err
	}
	return r.Redirect(path)
}

// LogError records the failure of a part of a page, where the rest is still shown.
func (r *Request) LogError(err error) {
	if r.Context().Err() == nil {
		r.site.opts.Logger.Error("a part of a page failed", "path", r.URL.Path, "error", err)
	}
}
