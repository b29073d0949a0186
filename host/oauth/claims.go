package oauth

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"cellarer/host/identity"
	"cellarer/sdk/abi"
)

// ClaimNames say where a token tells who someone is. A name may be a dotted
// path, as in realm_access.roles.
type ClaimNames struct {
	// User holds an account's name. If it is empty, `email` does, or without one `sub`.
	User string
	// Groups is `groups` if it is empty.
	Groups string
}

// claimSet is a token's payload, whose members the operator names.
type claimSet map[string]json.RawMessage

func (c claimSet) find(name string) json.RawMessage {
	if value, ok := c[name]; ok {
		return value
	}
	var inner claimSet
	if first, rest, ok := strings.Cut(name, "."); ok && json.Unmarshal(c[first], &inner) == nil {
		return inner.find(rest)
	}
	return nil
}

func (c claimSet) text(name string) (text string) {
	_ = json.Unmarshal(c.find(name), &text) // a claim of another type counts as none
	return text
}

// list takes one string for a list of one, and returns nil if there is no such claim.
func (c claimSet) list(name string) (items []string) {
	if text := c.text(name); text != "" {
		return []string{text}
	}
	_ = json.Unmarshal(c.find(name), &items) // as in text
	return items
}

// read names no user by an e-mail address that the issuer says it has not verified.
func (n ClaimNames) read(c claimSet) identity.Claims {
	claims := identity.Claims{Issuer: c.text("iss"), Subject: c.text("sub"), Groups: c.list(cmp.Or(n.Groups, "groups"))}
	name := cmp.Or(n.User, "email")
	if n.User == "" && c.text(name) == "" {
		name = "sub"
	}
	if name != "email" || strings.Trim(string(c["email_verified"]), `"`) != "false" {
		claims.User = c.text(name)
	}
	return claims
}

// trustedClient reaches the issuers that the operator names, which may be in a private network.
var trustedClient = &http.Client{Timeout: 10 * time.Second}

func checkIssuer(issuer string) error {
	if _, ok := parseURL(issuer); !ok || !Private(issuer) {
		return abi.Errorf(abi.CodeInvalid, "`%s` cannot be an issuer", issuer).
			WithHint("give its https URL, exactly as its tokens have it in `iss`")
	}
	return nil
}

func unreachable(issuer string) error {
	return abi.Errorf(abi.CodeUnavailable, "the identity provider %s does not answer as it should", issuer).
		WithHint("try again; the cause is in the server's log")
}
