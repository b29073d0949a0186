package expr

import "strings"

// Both returns the source of a filter that holds where two others do. Either may be
// blank. One that a caller has written must be parsed by itself first, or its
// brackets could reach into the other.
func Both(a, b string) string {
	switch {
	case strings.TrimSpace(a) == "":
		return b
	case strings.TrimSpace(b) == "":
		return a
	}
	return "(" + a + ") and (" + b + ")"
}
