package knowledge

import (
	"cellarer/sdk"
	"cellarer/sdk/abi"
)

var tools = []abi.Tool{
	{
		Name:  "search_docs",
		Title: "Search documentation",
		Description: "Finds the sections that answer a question in the team's documentation and, for admins, in Cellarer's manual (collection cellarer). " +
			"Search before you build, and follow what it says. Read a hit with get_doc.",
		Input: []byte(`{"type":"object","properties":{
			"query":{"type":"string","description":"A question, words or an identifier, in the documents' language."},
			"collection":{"type":"string","description":"Default: all."},
			"limit":{"type":"integer","minimum":1,"maximum":50}},"required":["query"]}`),
	},
	{
		Name:        "get_doc",
		Title:       "Read documentation",
		Description: "Gives a page, or one section with its subsections, as Markdown. Without path, lists the pages. A long page comes in parts, the first with an outline.",
		Input: []byte(`{"type":"object","properties":{
			"collection":{"type":"string"},
			"path":{"type":"string"},
			"section":{"type":"string","description":"A hit's section, or a heading."},
			"part":{"type":"integer","minimum":1}}}`),
	},
}

// Register adds the tools to a plugin.
func Register(p *sdk.Plugin) {
	for _, tool := range tools {
		tool.ReadOnly, tool.Capabilities = true, abi.Capabilities{abi.DocsRead: nil}
		p.Forward(tool)
	}
}
