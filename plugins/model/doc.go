// Package model holds the built-in tools that read and change a database's
// model, and the prompts for the usual jobs. It owns their names, descriptions
// and schemas; the work is the gate's. It imports only the public SDK.
package model

import "cellarer/sdk"

// Register adds the tools and prompts to a plugin.
func Register(p *sdk.Plugin) {
	for _, tool := range tools {
		p.Forward(tool)
	}
	for _, job := range jobs {
		p.AddPrompt(job.Prompt, job.get)
	}
}
