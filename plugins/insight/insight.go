// Package insight holds the built-in tool get_insight, which passes its calls
// on to the gate. It imports only the public SDK.
package insight

import (
	"cellarer/sdk"
	"cellarer/sdk/abi"
)

// Register adds the tool to a plugin.
func Register(p *sdk.Plugin) {
	p.Forward(abi.Tool{
		Name: "get_insight",
		Description: "Finds what is slow. usage: runs and times of forms, pages, queries, tools and scripts. counts: entities of each type. " +
			"indexes: missing ones, each with a fix to put in write_model's create.",
		Input: []byte(`{"type":"object","properties":{"view":{"type":"string","enum":["usage","counts","indexes"]},
			"days":{"type":"integer","description":"Default 30"},"skip":{"type":"integer"}}}`),
		ReadOnly: true, Idempotent: true, Capabilities: abi.Capabilities{abi.InsightRead: nil},
	})
}
