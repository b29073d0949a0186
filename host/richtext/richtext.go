// Package richtext keeps the images that are embedded in a text out of a
// model's context, and puts them back when the text is written.
package richtext

import (
	"fmt"
	"regexp"
	"strings"

	"cellarer/sdk/abi"
)

// placeholder has an English and a Czech spelling.
var placeholder = regexp.MustCompile(`\[\[(?:Image|Obr(?:á|a\x{301})zek): [^\[\]]{0,80}\(base64\)\]\]`)

// HasPlaceholder reports whether a text has something that stands for an image.
func HasPlaceholder(text string) bool { return placeholder.MatchString(text) }

// Describe replaces each embedded image with a placeholder.
func Describe(text string) string {
	var described strings.Builder
	for {
		before, found, rest := cutImage(text)
		if found.url == "" && described.Len() == 0 {
			return text
		}
		if described.WriteString(before); found.url == "" {
			return described.String()
		}
		fmt.Fprintf(&described, "[[Image: %.20s, %d kB, removed (base64)]]", strings.ToLower(found.format), (len(found.url)*3/4+500)/1000)
		text = rest
	}
}

// Restore replaces the placeholders in an edited text with the images of the
// stored one, in order. Their numbers must agree, so that none is lost or
// misplaced. An edit with no placeholder may instead bring as many images of its own.
func Restore(edited, stored string) (string, *abi.Error) {
	images, places := imagesIn(stored), 0
	if strings.Contains(edited, "(base64)]]") {
		places = len(placeholder.FindAllStringIndex(edited, -1))
	}
	if places == 0 && (len(images) == 0 || len(imagesIn(edited)) >= len(images)) {
		return edited, nil
	}
	if places != len(images) {
		return "", abi.Errorf(abi.CodeInvalid, "the text has %d image placeholders, but the stored text has %d images", places, len(images)).
			WithHint("keep each [[…]] placeholder once and in order; to drop the images, first set the property to null or to empty text")
	}
	return placeholder.ReplaceAllStringFunc(edited, func(string) string {
		next := images[0]
		images = images[1:]
		return next
	}), nil
}

func imagesIn(text string) (urls []string) {
	for {
		var found image
		if _, found, text = cutImage(text); found.url == "" {
			return urls
		}
		urls = append(urls, found.url)
	}
}
