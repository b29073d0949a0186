package abi

// Capability names something that a plugin may ask of the gate.
type Capability string

// The capabilities. A comment says what the list beside it holds.
const (
	DataRead    Capability = "data:read"  // entity types
	DataWrite   Capability = "data:write" // entity types
	ModelRead   Capability = "model:read"
	ModelWrite  Capability = "model:write"
	InsightRead Capability = "insight:read"
	DocsRead    Capability = "docs:read"
	HTTP        Capability = "http"    // hosts
	Secrets     Capability = "secrets" // names
	KV          Capability = "kv"
)

// AllTypes stands for every entity type, in the list of a data capability.
const AllTypes = "*"

// Capabilities maps each capability that is held to the things it is held for.
type Capabilities map[Capability][]string

// Has reports whether the capability is held at all.
func (c Capabilities) Has(capability Capability) bool {
	_, ok := c[capability]
	return ok
}
