package store

import "slices"

// PagePaths are the first parts of the paths of the web pages that belong to no database.
var PagePaths = []string{"authorize", "signin", "signout", "account", "admin"}

// ReservedNames are the server's own paths, and so cannot name a database.
var ReservedNames = slices.Concat([]string{"healthz", "readyz", "metrics", "token", "register", "revoke"}, PagePaths)
