// Package richtext keeps the images that are embedded in a text out of a
// model's context, and puts them back when the text is written.
package richtext

import (
	"fmt"
	"regexp"
	"strings"

	"cellarer/sdk/abi"
)

var (
	// image is a data URL, whose base64 may be broken into lines.
	image = regexp.MustCompile(`(?i)data:image/([a-z0-9.+-]+)(?:;[a-z0-9=.+-]+)*;base64,[a-z0-9+/]+(?:\r?\n[a-z0-9+/]{60,}|\r?\n[a-z0-9+/]+=)*=*`)
	// placeholder has an English and a Czech spelling.
	placeholder = regexp.MustCompile(`\[\[(?:Image|Obr(?:á|a\x{301})zek): [^\[\]]{0,80}\(base64\)\]\]`)
)

// Describe replaces each embedded image with a placeholder.
func Describe(text string) string {
	if !strings.Contains(text, ";base64,") && !strings.Contains(text, ";BASE64,") {
		return text
	}
	return image.ReplaceAllStringFunc(text, func(url string) string {
		kind := strings.ToLower(url[len("data:image/"):strings.IndexByte(url, ';')])
		return fmt.Sprintf("[[Image: %.20s, %d kB, removed (base64)]]", kind, (len(url)*3/4+500)/1000)
	})
}

// Restore replaces the placeholders in an edited text with the images of the
// stored one, in order. Their numbers must agree, so that none is lost or
// misplaced. An image that the edit repeats in full stands for itself.
func Restore(edited, stored string) (string, *abi.Error) {
	if !strings.Contains(edited, "(base64)]]") && Describe(stored) == stored {
		return edited, nil
	}
	images := image.FindAllString(stored, -1)
	places := len(placeholder.FindAllStringIndex(edited, -1))
	if places == 0 && len(image.FindAllStringIndex(edited, -1)) >= len(images) {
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
