// Command builtin is the one module that holds every built-in tool, so that
// they share a runtime, a compilation and a pool. Each tool names the
// capabilities that it needs, and gets no others.
package main

import (
	"cellarer/plugins/entities"
	"cellarer/plugins/insight"
	"cellarer/plugins/knowledge"
	"cellarer/plugins/model"
	"cellarer/sdk"
	"cellarer/sdk/abi"
)

func init() {
	p := sdk.New(abi.Manifest{
		Name:        "builtin",
		Version:     "1.0.0",
		Description: "The tools that come with Cellarer.",
		Capabilities: abi.Capabilities{
			abi.DataRead:    {abi.AllTypes},
			abi.DataWrite:   {abi.AllTypes},
			abi.ModelRead:   nil,
			abi.ModelWrite:  nil,
			abi.InsightRead: nil,
			abi.DocsRead:    nil,
		},
	})
	entities.Register(p)
	model.Register(p)
	insight.Register(p)
	knowledge.Register(p)
	sdk.Serve(p)
}

func main() {}
