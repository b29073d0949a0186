package screen

import (
	"cmp"
	"errors"
	"regexp"
	"sync"

	"cellarer/host/entities"
	"cellarer/host/web/page"
	"cellarer/sdk/abi"
)

// wordings have people's words for the refusals that they often meet. Those of the
// gate are in English, and for agents. What a pattern captures is the message's arguments.
var wordings = []struct{ pattern, message string }{
	{"^(`.+`) is required(?: on .+)?$", page.Text("{0} is required.")},
	{"^(`.+`) holds (\\d+) characters at most", page.Text("{0} is too long: its limit is {1}.")},
	{"^(`.+`) (?:takes a whole number that fits|has \\d+ digits before the point|cannot hold \\S+(?:: SQLite|, which))", page.Text("{0} cannot hold a number with so many digits.")},
	{"^(`.+`) takes a (?:value of type|number|date|list)", page.Text("{0} cannot take this value.")},
	{"^(`.+`) has no choice '(.*)'", page.Text("{0} has no choice “{1}”.")},
	{"^(`.+`) must be unique", page.Text("This value of {0} is taken. Choose another.")},
	{"^(`.+`) refers to no ", page.Text("What was chosen in {0} does not exist, or is not visible to you.")},
	{"^a rule of the database refuses these values(.*)", page.Text("A rule of the database refuses these values{0}")},
	{" cannot be deleted: entities of (?P<type>.+) refer to it through ", page.Text("This cannot be deleted while it is in use in {0}.")},
	{" cannot be deleted: other entities refer to it$", page.Text("This cannot be deleted while it is in use.")},
	{"^you may not set (`.+`) on ", page.Text("You may not change {0}.")},
	{"^you may not (?:create|update) a .+ with these values$", page.Text("You may not save it with these values.")},
	{"^you may not (?:create|update|delete) ", page.Text("You may not do that.")},
	{"^the database `.+` is read-only$", page.Text("This database is read-only.")},
	{"^no .+ with the id `", page.Text("Nothing was found. It may not exist, or may not be visible to you.")},
}

// wordingPatterns wait for the first refusal, so that a command starts quickly.
var wordingPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, wording := range wordings {
		patterns = append(patterns, regexp.MustCompile(wording.pattern))
	}
	return patterns
})

// Explain words a refusal for people: a script's own words, or else the cause
// without its cure, which is written for agents. Any other error is not for them.
// Names of properties stay between backticks.
func (v *Visit) Explain(err error) (text string, ok bool) {
	refusal, ok := errors.AsType[*abi.Error](err)
	if !ok {
		return "", false
	}
	return cmp.Or(refusal.Reason, v.reword(refusal), entities.WithoutPlace(refusal.Message)), true
}

// reword returns nothing for a refusal that has no wording.
func (v *Visit) reword(refusal *abi.Error) string {
	for i, pattern := range wordingPatterns() {
		captured := pattern.FindStringSubmatch(entities.WithoutPlace(refusal.Message))
		if captured == nil || refusal.Script != "" {
			continue
		}
		var args []any
		for at, text := range captured[1:] {
			if at+1 == pattern.SubexpIndex("type") {
				text = v.typeLabel(text)
			}
			args = append(args, text)
		}
		return v.T(wordings[i].message, args...)
	}
	return ""
}

func (v *Visit) typeLabel(name string) string {
	if t, err := v.Type(name); err == nil {
		return t.Label
	}
	return name
}

// inOwnWords returns an error that ends a visit, in the person's language if there are words for it.
func (v *Visit) inOwnWords(err error) error {
	if refusal, ok := errors.AsType[*abi.Error](err); ok {
		if text := v.reword(refusal); text != "" {
			return page.Refuse(page.StatusOf(err), page.Sentence(text))
		}
	}
	return err
}
