package wellformed

import (
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Lenient lets through what encoding/json does: a name that is given twice, and half of a surrogate pair.
var Lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// MaxDepth is the nesting at which the library gives up, as encoding/json and so most clients do.
const MaxDepth = 10_000

// JSON reports whether text is one JSON value that is nested at most [MaxDepth] deep.
func JSON(text []byte) bool { return jsontext.Value(text).IsValid(Lenient...) }

// UTF8 is JSON for text that must also be in UTF-8.
func UTF8(text []byte) bool { return utf8.Valid(text) && JSON(text) }
