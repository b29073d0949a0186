package identity

import "net/netip"

// Caller is who a request works for, as the catalog stood when it arrived.
// Its slices and maps are shared and must not be changed.
type Caller struct {
	Database string
	// User is the account's name, and empty for an anonymous caller.
	User   string
	Admin  bool
	Groups []string
	// Attrs are what row rules read as $user.KEY. Keys are lower case.
	Attrs  map[string]string
	Scopes Scopes
	// Client names the program that makes the request, for history and audit.
	Client string
	// Address is where the request came from, if it came over a network.
	Address netip.Addr
	// Origin is the URL at which the caller finds the server, with no slash at its
	// end. It is empty for those who did not come over a network.
	Origin string
	// CatalogVersion is the version that this request read. Later layers key
	// their caches by it, so that a request asks the catalog only once. It does
	// not stand for Groups or Scopes, which a JWT brings along.
	CatalogVersion int64
}

// Anonymous reports whether the caller came without a token.
func (c *Caller) Anonymous() bool { return c.User == "" }
