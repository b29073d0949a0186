package server

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/sandbox"
)

func TestToolThatReturnsNothingGivesAnEmptyObject(t *testing.T) {
	content := toolResult(sandbox.Result{}).Content
	if len(content) != 1 || content[0].(*mcp.TextContent).Text != "{}" {
		t.Errorf("the content is %v", content)
	}
}
