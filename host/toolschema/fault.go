package toolschema

import (
	"fmt"
	"strings"

	"cellarer/host/plaintext"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// fault is what is wrong with one value. Its path grows as it is handed up,
// so that good arguments pay nothing for it.
type fault struct {
	path, problem, hint string
}

func faultf(format string, args ...any) *fault {
	return &fault{problem: fmt.Sprintf(format, args...)}
}

func mismatch(want string, c *cursor) *fault {
	return faultf("must be %s, not %s", want, shorten(string(c.skip())))
}

func unknown(name string, names []string) *fault {
	return &fault{path: shorten(name), problem: "is unknown", hint: offer(name, names)}
}

// offer names the choice that was probably meant, or else all of them.
func offer(given string, choices []string) string {
	if len(choices) == 0 {
		return "leave it out"
	}
	meant, ok := synonym(given, choices)
	if !ok {
		meant, ok = suggest.Closest(shorten(given), choices)
	}
	if ok {
		return "did you mean `" + meant + "`?"
	}
	return "use one of `" + strings.Join(choices, "`, `") + "`"
}

func shorten(text string) string { return plaintext.Shorten(text, 64) }

// within puts a property's name, or an item's "[index]", before the path.
func (f *fault) within(step string) *fault {
	if f.path != "" && f.path[0] != '[' {
		f.path = "." + f.path
	}
	f.path = shorten(step) + f.path
	return f
}

// asError words the fault; whole is the name of the outermost value.
func (f *fault) asError(whole string) *abi.Error {
	if f.path != "" {
		whole = "`" + f.path + "`"
	}
	return &abi.Error{Code: abi.CodeInvalid, Message: whole + " " + f.problem, Hint: f.hint}
}
