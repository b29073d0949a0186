package abi

// OpHTTPRequest takes an [HTTPRequest] and gives an [HTTPResponse].
const OpHTTPRequest = "http_request"

// HTTPRequest is a request to a host that the plugin's manifest names.
type HTTPRequest struct {
	// Method is GET if it is empty.
	Method string `json:"method,omitempty"`
	URL    string `json:"url"`
	// Query is escaped and added to the URL.
	Query   map[string]string `json:"query,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// Body is text. Anything else goes in Data.
	Body    string      `json:"body,omitempty"`
	Data    []byte      `json:"body_base64,omitempty"`
	Secrets []SecretUse `json:"secrets,omitempty"`
}

// SecretUse asks the host to put a secret into a request. With only a name, it
// is sent as "Authorization: Bearer SECRET".
type SecretUse struct {
	Name string `json:"name"`
	// Header is the header that gets Prefix and then the secret.
	Header string `json:"header,omitempty"`
	Prefix string `json:"prefix,omitempty"`
	// Query is the query parameter that gets the secret.
	Query string `json:"query,omitempty"`
	// BasicUser makes the secret that user's password, in Basic authentication.
	BasicUser string `json:"basic_user,omitempty"`
}

// HTTPResponse is an answer of any status, with the plugin's secrets blanked.
type HTTPResponse struct {
	Status int `json:"status"`
	// Headers has lower-case names. Repeated values are joined by commas.
	Headers map[string]string `json:"headers"`
	// Body holds a body that is UTF-8, and Data any other.
	Body string `json:"body"`
	Data []byte `json:"body_base64,omitempty"`
}
