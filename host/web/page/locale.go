package page

import (
	"html/template"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/text/language"
)

// Language is one in which the pages are written.
type Language struct {
	// Lang is its code, such as "cs".
	Lang string
	// Name is what its speakers call it.
	Name string
	Tag  language.Tag
}

// The first is the language of the messages' keys, and of those who know none.
var languages = []Language{{"en", "English", language.English}, {"cs", "Čeština", language.Czech}, {"et", "Eesti", language.Estonian}}

// Languages lists the languages of the pages.
func Languages() []Language { return slices.Clone(languages) }

// Locale is a site in one language.
type Locale struct {
	Language

	site      *Site
	bundles   []*Bundle
	templates map[*Bundle]func() (*template.Template, error)
	marks     func() numberMarks
}

func newLocale(s *Site, language Language) *Locale {
	l := &Locale{Language: language, site: s, templates: map[*Bundle]func() (*template.Template, error){}}
	l.marks = sync.OnceValue(l.findMarks)
	return l
}

func (l *Locale) add(bundle *Bundle) {
	l.bundles = append(l.bundles, bundle)
	l.templates[bundle] = sync.OnceValues(func() (*template.Template, error) { return l.parse(bundle) })
}

// Locale returns the site in a language, or in English if it has no such one.
func (s *Site) Locale(lang string) *Locale {
	if found := s.findLocale(lang); found != nil {
		return found
	}
	return s.locales[0]
}

func (s *Site) findLocale(lang string) *Locale {
	for _, locale := range s.locales {
		if locale.Lang == lang {
			return locale
		}
	}
	return nil
}

const maxAcceptLanguage = 200

// localeOf prefers the visitor's choice to their browser's.
func (s *Site) localeOf(r *http.Request) *Locale {
	if chosen := s.findLocale(s.recall(r, "language")); chosen != nil {
		return chosen
	}
	header := r.Header.Get("Accept-Language")
	accepted, _, _ := language.ParseAcceptLanguage(header[:min(len(header), maxAcceptLanguage)]) // none, if it is malformed
	for _, tag := range accepted {
		base, _ := tag.Base()
		if found := s.findLocale(base.String()); found != nil {
			return found
		}
	}
	return s.locales[0]
}

func chooseLanguage(r *Request) error {
	r.Remember("language", r.site.Locale(r.Field("language")).Lang, time.Now().AddDate(1, 0, 0))
	return r.Redirect(r.Next("/"))
}

// Link returns a path of the site as a browser must ask for it.
func (l *Locale) Link(path string) string {
	if path != "" && path[0] == '/' {
		return l.site.base + path
	}
	return path
}
