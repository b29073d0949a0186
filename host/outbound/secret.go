package outbound

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"cellarer/sdk/abi"
)

// The bounds of a secret's length. A shorter one would be found in, and blanked
// out of, text that has nothing to do with it.
const (
	MinSecretSize = 6
	MaxSecretSize = 4096
)

// Secret is a credential with the hosts that it may be sent to.
type Secret struct {
	Name  string
	Value string
	Hosts Hosts
}

// Check refuses a secret that could not be sent, or not be blanked.
func (s Secret) Check() error {
	unprintable := strings.ContainsFunc(s.Value, func(r rune) bool { return r < ' ' || r > '~' })
	if unprintable || len(s.Value) < MinSecretSize || len(s.Value) > MaxSecretSize || strings.TrimSpace(s.Value) != s.Value {
		return abi.Errorf(abi.CodeInvalid, "a secret is one line of %d to %d printable ASCII characters, with no space at either end", MinSecretSize, MaxSecretSize)
	}
	return s.Hosts.Check()
}

// addSecrets reports whether it added any. A redirect to a host that a secret
// is not for is followed without it.
func (h *hop) addSecrets(request *http.Request) (added bool, err error) {
	for _, use := range h.uses {
		i := slices.IndexFunc(h.permit.Secrets, func(s Secret) bool { return s.Name == use.Name })
		if i < 0 {
			return false, abi.Errorf(abi.CodeUnavailable, "the secret `%s` has not been set", use.Name).
				WithHint("the Administrator sets it with `cellarer plugin secret set %s %s`", h.permit.Plugin, use.Name)
		}
		secret := h.permit.Secrets[i]
		switch redirected := request.Response != nil; {
		case secret.Hosts.Admit(request.URL):
			if err := place(request, use, secret.Value); err != nil {
				return false, err
			}
			added = true
		case !redirected:
			return false, abi.Errorf(abi.CodeForbidden, "the secret `%s` is not for `%s`", use.Name, request.URL.Host).
				WithHint("it was set for: %s", strings.Join(secret.Hosts, ", "))
		}
	}
	return added, nil
}

func place(request *http.Request, use abi.SecretUse, value string) error {
	switch use {
	case abi.SecretUse{Name: use.Name}:
		return setHeader(request, "Authorization", "Bearer "+value)
	case abi.SecretUse{Name: use.Name, Header: use.Header, Prefix: use.Prefix}:
		return setHeader(request, use.Header, use.Prefix+value)
	case abi.SecretUse{Name: use.Name, Query: use.Query}:
		if !request.URL.Query().Has(use.Query) || request.Response == nil {
			addQuery(request.URL, url.Values{use.Query: {value}})
		}
	case abi.SecretUse{Name: use.Name, BasicUser: use.BasicUser}:
		request.SetBasicAuth(use.BasicUser, value)
	default:
		return abi.Errorf(abi.CodeInvalid, "the secret `%s` is given more than one place", use.Name).
			WithHint("use one of `header`, `query` and `basic_user`")
	}
	return nil
}
