package outbound

import (
	"cmp"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"cellarer/sdk/abi"
)

// Hosts is a list of patterns: a name or an address, with any port unless it
// gives one. "*.example.com" stands for every name below example.com.
type Hosts []string

var hostName = regexp.MustCompile(`^(\*\.[a-z0-9_-]+\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

// Check refuses a list with an item that is no pattern.
func (h Hosts) Check() error {
	for _, pattern := range h {
		name, _ := splitPattern(pattern)
		parsed, err := url.Parse("//" + pattern)
		_, notAddress := netip.ParseAddr(name)
		if err != nil || parsed.Host != pattern || notAddress != nil && !hostName.MatchString(name) {
			return abi.Errorf(abi.CodeInvalid, "`%s` is not a host", pattern).
				WithHint("write it like api.example.com, api.example.com:8443 or *.example.com, with no scheme or path")
		}
	}
	return nil
}

// Covers reports whether the list admits all that the pattern does.
func (h Hosts) Covers(pattern string) bool {
	return h.admit(splitPattern(pattern))
}

// Admit reports whether the URL's host is on the list.
func (h Hosts) Admit(target *url.URL) bool {
	port := "443"
	if target.Scheme == "http" {
		port = "80"
	}
	// Only ASCII is folded, as the name would otherwise change once more on its way to DNS.
	return h.admit(string(lowerASCII([]byte(target.Hostname()))), cmp.Or(target.Port(), port))
}

func (h Hosts) admit(name, port string) bool {
	return slices.ContainsFunc(h, func(pattern string) bool {
		wantName, wantPort := splitPattern(pattern)
		suffix, wild := strings.CutPrefix(wantName, "*")
		return (wantPort == "" || wantPort == port) && (name == wantName || wild && strings.HasSuffix(name, suffix) && hostName.MatchString(name))
	})
}

func splitPattern(pattern string) (name, port string) {
	parts := url.URL{Host: strings.ToLower(pattern)}
	return parts.Hostname(), parts.Port()
}
