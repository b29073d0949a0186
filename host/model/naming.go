package model

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	lru "github.com/hashicorp/golang-lru/v2"
)

var wordBreak = regexp.MustCompile(`(\p{Ll}|\d)(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`)

// NameWords cuts a name such as InvoiceLine or invoice_line into lower-case words.
func NameWords(name string) []string {
	if _, first := utf8.DecodeRuneInString(name); strings.ContainsFunc(name[first:], unicode.IsUpper) { // or the pattern, which is slow, finds nothing
		name = wordBreak.ReplaceAllString(name, "$1$3 $2$4")
	}
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) })
}

// Humanize returns a name as people would write it: "Invoice line".
func Humanize(name string) string {
	label := strings.Join(NameWords(name), " ")
	first, size := utf8.DecodeRuneInString(label)
	if size == 0 {
		return name
	}
	return string(unicode.ToUpper(first)) + label[size:]
}

var (
	credentialName = regexp.MustCompile(`(password|passwd|passphrase|secret|token|\bpwd?|\bcv[cv]|connection ?string|\bsalt|credential|\botp|\btotp|\bpass ?hash|\bpw ?hash|\bpsk$|` +
		`(api|access|private|secret|signing|encryption|auth|license|session|pre ?shared) ?key|(recovery|backup) ?code|\bheslo|\bparool)s?(hash|digest|salt)?\d*\b`)
	// aboutCredential are last words that make a name say something about a
	// credential without holding it: token_type, password_changed_at.
	aboutCredential = []string{"id", "type", "name", "at", "date", "time", "count", "url", "policy", "expiry", "expires", "used"}
	// credentialsIn keeps what the pattern found in names, since each change of a model asks again of all.
	credentialsIn, _ = lru.New[string, string](1 << 15) // it fails only for a size below one
)

// looksLikeCredential reports whether a column's name says that it holds a
// credential. Numbers are counts and keys unless the name is nothing else.
func looksLikeCredential(p *Property) bool {
	words := NameWords(p.Name)
	name := strings.Join(words, " ")
	found, known := credentialsIn.Get(name)
	if !known {
		found = credentialName.FindString(name)
		credentialsIn.Add(name, found)
	}
	switch kind := p.Type.Kind; {
	case found == "" || kind == Boolean || kind.IsTime():
		return false
	case kind.IsNumber():
		return found == name && !strings.HasSuffix(name, "s")
	}
	return !slices.Contains(aboutCredential, words[len(words)-1])
}

// Caption picks the properties that name an entity to people, among those that pass shown.
func (t *EntityType) Caption(shown func(*Property) bool) []*Property {
	var texts []*Property
	byName := map[string]*Property{}
	for _, p := range t.Properties {
		if shown(p) && p.IsText() && !p.Type.List && p.Choices == nil && p.Design.Type != RichTextType {
			texts = append(texts, p)
			byName[p.squeezed] = p
		}
	}
	if first, last := byName["firstname"], byName["lastname"]; first != nil && last != nil {
		return []*Property{first, last}
	}
	for _, usual := range []string{"name", "displayname", "fullname", "title", "label", "subject", "number", "code"} {
		if p := byName[usual]; p != nil {
			return []*Property{p}
		}
	}
	// A part of the key, or another entity's key, is shared by many entities and so names none.
	texts = slices.DeleteFunc(texts, func(p *Property) bool {
		return len(t.Key) > 1 && slices.Contains(t.Key, p) || p.Reference != nil && !slices.Contains(t.Key, p)
	})
	if at := slices.IndexFunc(texts, func(p *Property) bool { return strings.HasSuffix(p.squeezed, "name") }); at >= 0 {
		return texts[at : at+1]
	}
	return texts[:min(1, len(texts))]
}

// squeeze returns a name in lower case, without separators.
func squeeze(name string) string { return strings.Join(NameWords(name), "") }
