package identity

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"cellarer/sdk/abi"
)

var (
	// A name may be an e-mail address. It holds no comma or colon, which lists
	// of principals use.
	namePattern = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.@+-]*$`)
	// An attribute's key is what follows `$user.` in an expression.
	attrPattern = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,63}$`)
)

const (
	maxNameLength = 128
	maxAttrLength = 1024
)

// accountKey is the form in which names are compared, so that no two accounts
// differ only in case. Going through upper case makes every pair of names that
// strings.EqualFold calls equal share a key.
func accountKey(name string) string { return strings.ToLower(strings.ToUpper(name)) }

func checkName(kind, name string) error {
	if utf8.RuneCountInString(name) > maxNameLength || !namePattern.MatchString(name) {
		return abi.Errorf(abi.CodeInvalid, "%q cannot be a %s's name", name, kind).
			WithHint("use up to %d letters, digits and _ . @ + -, starting with a letter or digit", maxNameLength)
	}
	return nil
}

func checkUserName(name string) error {
	switch accountKey(name) {
	case Public, SignedIn:
		return abi.Errorf(abi.CodeInvalid, "`%s` is a reserved word of grants", name).WithHint("choose another name")
	case accountKey(Administrator):
		return errAdministrator
	}
	return checkName("user", name)
}

// CheckGroupName says why a name cannot be a user group's.
func CheckGroupName(name string) error {
	if strings.EqualFold(name, Admins) {
		return abi.Errorf(abi.CodeInvalid, "the group `%s` always holds exactly the admins", Admins).
			WithHint("make the member an admin instead")
	}
	return checkName("group", name)
}

func checkAttr(key, value string) error {
	switch {
	case key == "name":
		return abi.Errorf(abi.CodeInvalid, "`$user.name` is always the user's own name").WithHint("give the attribute another key")
	case !attrPattern.MatchString(key):
		return abi.Errorf(abi.CodeInvalid, "%q cannot be an attribute's key", key).
			WithHint("use up to 64 ASCII letters, digits and _, starting with a letter")
	case len(value) > maxAttrLength:
		return abi.Errorf(abi.CodeLimit, "the attribute `%s` has %d bytes", key, len(value)).WithHint("use at most %d", maxAttrLength)
	}
	return nil
}

var errAdministrator = abi.Errorf(abi.CodeInvalid, "%s is built in, and always an admin of every database", Administrator).
	WithHint("only its password and tokens can be changed")

// MaxClientName is how many bytes are kept of what a client calls itself.
const MaxClientName = 80

// ClientName makes what a client says about itself fit for logs, terminals and pages.
func ClientName(claimed string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return -1
	}, strings.ToValidUTF8(claimed[:min(len(claimed), MaxClientName)], ""))
}
