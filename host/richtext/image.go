package richtext

import (
	"regexp"
	"strings"
)

// image is a data URL of an image in base64.
type image struct{ url, format string }

const (
	scheme = "data:image/"
	// longestHeader bounds what stands before the base64.
	longestHeader = 256
	// fullLine is the shortest line of base64 that has been broken into lines, but for the last.
	fullLine = 60
)

var header = regexp.MustCompile(`^(?i)` + scheme + `([a-z0-9.+-]+)(?:;[a-z0-9=._+-]+)*;base64,`)

// cutImage cuts a text around its first image. With none, all of it is before.
// Only the header is left to a pattern, which would take a second for 10 MB.
func cutImage(text string) (before string, found image, after string) {
	for from := 0; ; {
		colon := strings.IndexByte(text[from:], ':')
		if colon < 0 {
			return text, image{}, ""
		}
		from += colon + 1
		start := from - len("data:")
		if start < 0 || len(text)-start < len(scheme) || !strings.EqualFold(text[start:start+len(scheme)], scheme) {
			continue
		}
		match := header.FindStringSubmatch(text[start:min(len(text), start+longestHeader)])
		if match == nil {
			continue
		}
		content := start + len(match[0])
		if end := content + base64Length(text[content:]); end > content {
			return text[:start], image{text[start:end], match[1]}, text[end:]
		}
	}
}

// base64Length measures the base64 that a text begins with, which may be broken into lines.
func base64Length(text string) int {
	end := lineLength(text)
	for end > 0 && text[end-1] != '=' {
		next, broken := strings.CutPrefix(strings.TrimPrefix(text[end:], "\r"), "\n")
		line := lineLength(next)
		// A short line may be the first word of the text that follows, unless it ends as only base64 does.
		if !broken || line == 0 || line < fullLine && next[line-1] != '=' && !strings.ContainsAny(next[line:min(line+1, len(next))], `"')`) {
			break
		}
		end = len(text) - len(next) + line
	}
	return end
}

func lineLength(text string) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	for n > 0 && n < len(text) && text[n] == '=' {
		n++
	}
	return n
}

func isDigit(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '/' <= b && b <= '9' || b == '+'
}
