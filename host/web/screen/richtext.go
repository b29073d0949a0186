package screen

import (
	"html"
	"html/template"
	"regexp"
	"strings"

	"github.com/microcosm-cc/bluemonday"
)

var (
	// embeddedImage leaves out SVG, which can hold script, and images from elsewhere, which tell who reads a text.
	embeddedImage = regexp.MustCompile(`^data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=\s]+$`)
	markup        = regexp.MustCompile(`</?[a-zA-Z][a-zA-Z0-9]*(?:\s[^<>]*)?/?>|&(?:[a-z]+|#\d+);`)

	richPolicy  = newRichPolicy()
	plainPolicy = bluemonday.StrictPolicy().AddSpaceWhenStrippingTag(true)
)

// newRichPolicy allows no id, class or style, by which a text could pose as a part of the page.
func newRichPolicy() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	p.AllowElements("p", "div", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "code", "ul", "ol", "li", "dl", "dt", "dd",
		"b", "strong", "i", "em", "u", "s", "strike", "del", "ins", "mark", "sub", "sup", "small", "figure", "figcaption",
		"table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td")
	p.AllowAttrs("colspan", "rowspan").Matching(bluemonday.Integer).OnElements("td", "th")
	p.AllowAttrs("href").Matching(regexp.MustCompile(`(?i)^(?:https?:|mailto:|tel:|/[^/\\])`)).OnElements("a")
	p.AllowAttrs("src").Matching(embeddedImage).OnElements("img")
	p.AllowAttrs("alt").OnElements("img")
	p.AllowAttrs("width", "height").Matching(bluemonday.Integer).OnElements("img")
	return p
}

// Sanitize returns rich text with nothing in it that could run, load or pose as
// something else. A text that has no markup keeps its lines.
func Sanitize(text string) string {
	if !markup.MatchString(text) {
		return strings.ReplaceAll(html.EscapeString(text), "\n", "<br/>")
	}
	return balanced(richPolicy.Sanitize(text))
}

// RichText shows rich text.
func (v *Visit) RichText(text string) template.HTML {
	return template.HTML(`<div class="rich">` + Sanitize(text) + `</div>`)
}

// plainText returns the words of rich text.
func plainText(text string) string {
	return strings.Join(strings.Fields(html.UnescapeString(plainPolicy.Sanitize(text))), " ")
}
