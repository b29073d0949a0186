package oauth

import (
	"net/url"
	"regexp"
	"strings"

	"cellarer/host/identity"
)

// The server's paths. Clients that read no metadata guess the first three.
const (
	AuthorizePath        = "/authorize"
	TokenPath            = "/token"
	RegisterPath         = "/register"
	RevokePath           = "/revoke"
	ServerMetadataPath   = "/.well-known/oauth-authorization-server"
	ResourceMetadataPath = "/.well-known/oauth-protected-resource"
	// SignedInPath follows a database's path in the address that always asks for a token.
	SignedInPath = "/signed-in"
)

// MCPScopes are those that an MCP client is told to ask for.
const MCPScopes = identity.ScopeRead | identity.ScopeWrite

var (
	authMethods = []string{authNone, "client_secret_basic", "client_secret_post"}
	grantTypes  = []string{grantCode, grantRefresh}
)

// ServerMetadata describes the authorization server (RFC 8414).
type ServerMetadata struct {
	Issuer                string          `json:"issuer"`
	AuthorizationEndpoint string          `json:"authorization_endpoint"`
	TokenEndpoint         string          `json:"token_endpoint"`
	RegistrationEndpoint  string          `json:"registration_endpoint"`
	RevocationEndpoint    string          `json:"revocation_endpoint"`
	Scopes                identity.Scopes `json:"scopes_supported"`
	ResponseTypes         []string        `json:"response_types_supported"`
	ResponseModes         []string        `json:"response_modes_supported"`
	GrantTypes            []string        `json:"grant_types_supported"`
	TokenAuthMethods      []string        `json:"token_endpoint_auth_methods_supported"`
	RevocationAuthMethods []string        `json:"revocation_endpoint_auth_methods_supported"`
	ChallengeMethods      []string        `json:"code_challenge_methods_supported"`
	IssuerInResponse      bool            `json:"authorization_response_iss_parameter_supported"`
	MetadataDocuments     bool            `json:"client_id_metadata_document_supported"`
}

// DescribeServer returns the document at [ServerMetadataPath].
func DescribeServer(issuer string) ServerMetadata {
	return ServerMetadata{
		Issuer:                issuer,
		AuthorizationEndpoint: issuer + AuthorizePath,
		TokenEndpoint:         issuer + TokenPath,
		RegistrationEndpoint:  issuer + RegisterPath,
		RevocationEndpoint:    issuer + RevokePath,
		Scopes:                MCPScopes | identity.ScopeAPI,
		ResponseTypes:         []string{"code"},
		ResponseModes:         []string{"query"},
		GrantTypes:            grantTypes,
		TokenAuthMethods:      authMethods,
		RevocationAuthMethods: authMethods,
		ChallengeMethods:      []string{"S256"},
		IssuerInResponse:      true,
		MetadataDocuments:     true,
	}
}

// ResourceMetadata describes an endpoint that takes tokens (RFC 9728).
type ResourceMetadata struct {
	Resource      string          `json:"resource"`
	Name          string          `json:"resource_name"`
	Servers       []string        `json:"authorization_servers"`
	Scopes        identity.Scopes `json:"scopes_supported"`
	BearerMethods []string        `json:"bearer_methods_supported"`
}

// DescribeResource returns the document of the endpoint at path, which is the
// same whether or not its database exists. It reports false for any other path.
func DescribeResource(issuer, path string) (ResourceMetadata, bool) {
	scopes := MCPScopes
	parts := resourcePath.FindStringSubmatch(path)
	if parts != nil && parts[2] == "/api" {
		scopes = identity.ScopeAPI
	}
	return ResourceMetadata{
		Resource: issuer + path, Name: "Cellarer", Servers: []string{issuer}, Scopes: scopes, BearerMethods: []string{"header"},
	}, parts != nil
}

// resourcePath matches the paths that take tokens, and captures the database and what follows it.
var resourcePath = regexp.MustCompile(`^(?:/api\.aspx|/([A-Za-z0-9][\w-]{0,62})(/api\.aspx|/api|` + SignedInPath + `)?)?/?$`)

// databaseOf reads a resource indicator (RFC 8707). One that is empty, or stands
// for the whole server, names no database.
func databaseOf(issuer, resource string) (string, *Error) {
	if resource == "" {
		return "", nil
	}
	if path, ours := strings.CutPrefix(Canonical(resource), Canonical(issuer)); ours {
		if parts := resourcePath.FindStringSubmatch(path); parts != nil {
			return parts[1], nil
		}
	}
	return "", Errorf(InvalidTarget, "the resource is not an address of this server; write it like %s/DATABASE", issuer)
}

// Canonical spells a URL as browsers do: its scheme and host in lower case, and
// without the default port.
func Canonical(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u.String()
}

// parseScopes passes over the scopes that mean nothing here, such as offline_access.
func parseScopes(list string) (scopes identity.Scopes) {
	for name := range strings.FieldsSeq(list) {
		known, _ := identity.ParseScopes(name)
		scopes |= known
	}
	return scopes
}

// FormatScopes lists scopes as OAuth does.
func FormatScopes(scopes identity.Scopes) string { return strings.Join(scopes.Names(), " ") }
