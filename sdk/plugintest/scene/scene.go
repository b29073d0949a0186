// Package scene describes the world in which a plugin is tested, and the calls
// that are made there. It is the format of *.test.json files, and what package
// plugintest says to the program.
package scene

import (
	"encoding/json"

	"cellarer/sdk/abi"
)

// ProgramVariable names the environment variable that tells a test where the
// cellarer program is.
const ProgramVariable = "CELLARER"

// Scene is a new server with one database, in which the plugin is installed.
type Scene struct {
	// Database is a SQLite file, which is copied, or a .sql script. A relative
	// path starts at the plugin's folder.
	Database string `json:"database,omitempty"`
	// SQL runs after that, in SQLite.
	SQL      string            `json:"sql,omitempty"`
	Users    []User            `json:"users,omitempty"`
	Settings map[string]string `json:"settings,omitempty"`
	Secrets  map[string]string `json:"secrets,omitempty"`
	// Services answer the plugin's HTTP requests, none of which leaves the machine.
	Services []Service `json:"services,omitempty"`
}

// User is a member of the database.
type User struct {
	Name       string            `json:"name"`
	Admin      bool              `json:"admin,omitempty"`
	Groups     []string          `json:"groups,omitempty"`
	Attributes map[string]string `json:"attributes,omitempty"`
	Grants     []Grant           `json:"grants,omitempty"`
}

// Grant is a right of a user, as `cellarer grant` takes one.
type Grant struct {
	Type string `json:"type"`
	// Can is a list such as "read,update". Empty is "read".
	Can   string   `json:"can,omitempty"`
	Where string   `json:"where,omitempty"`
	Hide  []string `json:"hide,omitempty"`
	Mask  []string `json:"mask,omitempty"`
}

// Service is the answer to the requests that match it. The first match is used.
type Service struct {
	// Method is GET if it is empty.
	Method string `json:"method,omitempty"`
	// URL must be the request's. Its query, if any, must be among the request's.
	URL string `json:"url"`
	// Headers must be among the request's.
	Headers map[string]string `json:"headers,omitempty"`

	// Status is 200 if it is zero.
	Status int `json:"status,omitempty"`
	// Body is the answer, unless JSON is.
	Body string          `json:"body,omitempty"`
	JSON json.RawMessage `json:"json,omitempty"`
}

// Call uses one of a tool, a resource and a prompt. The built-in tools are
// there too.
type Call struct {
	Tool string `json:"tool,omitempty"`
	// Resource is a URI.
	Resource string          `json:"resource,omitempty"`
	Prompt   string          `json:"prompt,omitempty"`
	Args     json.RawMessage `json:"args,omitempty"`
	// As is a user's name. Empty is the Administrator, who has every right.
	As string `json:"as,omitempty"`
}

// Outcome is all that came of a call.
type Outcome struct {
	JSON     json.RawMessage `json:"json,omitempty"`
	Content  []abi.Content   `json:"content,omitempty"`
	Error    *abi.Error      `json:"error,omitempty"`
	Progress []abi.Progress  `json:"progress,omitempty"`
	Log      []string        `json:"log,omitempty"`
	// Requests are those that the plugin sent over HTTP.
	Requests []Request `json:"requests,omitempty"`
}

// Request is an HTTP request as a service received it.
type Request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Body   string `json:"body,omitempty"`
}
