// Package entities holds the built-in tools and resources over a database's
// entities. It owns their names, descriptions and schemas; the work is the
// gate's. It imports only the public SDK.
package entities

import (
	"cellarer/sdk"
	"cellarer/sdk/abi"
)

var (
	reading = abi.Capabilities{abi.DataRead: {abi.AllTypes}}
	writing = abi.Capabilities{abi.DataWrite: {abi.AllTypes}}
)

// Register adds the tools and resources to a plugin.
func Register(p *sdk.Plugin) {
	for _, tool := range readTools {
		tool.ReadOnly, tool.Idempotent, tool.Capabilities = true, true, reading
		p.Forward(tool)
	}
	for _, tool := range writeTools {
		tool.Capabilities = writing
		p.Forward(tool)
	}
	registerReadAttachment(p)
	registerSchema(p)
}
