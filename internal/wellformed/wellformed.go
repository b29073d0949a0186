package wellformed

import (
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Lenient lets through what encoding/json does: a name that is given twice, and half of a surrogate pair.
var Lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// JSON reports whether text is one JSON value that is nested at most 10,000
// deep, which is where encoding/json, and so most clients, give up.
func JSON(text []byte) bool { return jsontext.Value(text).IsValid(Lenient...) }

// UTF8 is JSON for text that must also be in UTF-8.
func UTF8(text []byte) bool { return utf8.Valid(text) && JSON(text) }
