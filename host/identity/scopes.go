package identity

import (
	"encoding/json"
	"slices"
	"strings"

	"cellarer/host/plaintext"
	"cellarer/sdk/abi"
)

// Scopes is the set of things that a token may be used for.
type Scopes uint8

// The scopes of a token.
const (
	ScopeRead Scopes = 1 << iota
	ScopeWrite
	ScopeAPI
)

// scopeNames is in the order of the bits.
var scopeNames = []string{"read", "write", "api"}

// ParseScopes reads a comma-separated list of scopes, which may be empty.
func ParseScopes(list string) (Scopes, error) {
	var scopes Scopes
	for _, name := range plaintext.Split(list, ",") {
		bit := slices.Index(scopeNames, strings.ToLower(name))
		if bit < 0 {
			return 0, abi.Errorf(abi.CodeInvalid, "no scope `%s`", name).
				WithHint("the scopes are %s", strings.Join(scopeNames, ", "))
		}
		scopes |= 1 << bit
	}
	return scopes, nil
}

// Has reports whether s holds every scope of want.
func (s Scopes) Has(want Scopes) bool { return s&want == want }

// Names lists the scopes in a fixed order.
func (s Scopes) Names() []string {
	names := []string{}
	for bit, name := range scopeNames {
		if s.Has(1 << bit) {
			names = append(names, name)
		}
	}
	return names
}

// String returns the list that [ParseScopes] reads.
func (s Scopes) String() string { return strings.Join(s.Names(), ",") }

// MarshalJSON writes the scopes as an array of names.
func (s Scopes) MarshalJSON() ([]byte, error) { return json.Marshal(s.Names()) }
