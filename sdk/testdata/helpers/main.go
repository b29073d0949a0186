// Command helpers is a plugin that uses each of the SDK's typed helpers.
package main

import (
	"encoding/json"

	"cellarer/sdk"
	"cellarer/sdk/abi"
)

type (
	none struct{}
	item struct {
		ID    int64       `json:"_id"`
		Price json.Number `json:"price"`
	}
	key struct {
		ID int64 `json:"id"`
	}
)

func init() {
	p := sdk.New(abi.Manifest{Name: "helpers", Version: "1", Capabilities: abi.Capabilities{abi.DataRead: {"item"}, abi.DataWrite: {"item"}, abi.KV: nil}})
	tool(p, "all", func(c *sdk.Call, _ none) (map[string]any, error) {
		items, err := sdk.SearchAll[item](c, abi.Search{Type: "item", Skip: 10})
		if err != nil {
			return nil, err
		}
		return map[string]any{"count": len(items), "first": items[0], "last": items[len(items)-1]}, nil
	})
	tool(p, "get", func(c *sdk.Call, in key) (item, error) { return sdk.Get[item](c, abi.Get{Type: "item", ID: in.ID}) })
	tool(p, "sum", func(c *sdk.Call, _ none) (sdk.Groups[item], error) {
		return sdk.Aggregate[item](c, abi.Aggregate{Type: "item", Measures: []string{"sum(price) as price"}})
	})
	tool(p, "add", func(c *sdk.Call, in key) (abi.Written, error) {
		return sdk.Write(c, abi.Write{Changes: []abi.Change{{Op: abi.OpCreate, Type: "item", Values: map[string]any{"id": in.ID, "price": 1}}}})
	})
	tool(p, "remove", func(c *sdk.Call, in key) (abi.Written, error) {
		return sdk.Delete(c, abi.Delete{Type: "item", IDs: []any{in.ID}})
	})
	tool(p, "nest", func(c *sdk.Call, args sdk.Value) (map[string]sdk.Value, error) {
		return map[string]sdk.Value{"args": args}, nil
	})
	tool(p, "visit", visit)
	tool(p, "forget", func(c *sdk.Call, _ none) (none, error) { return none{}, c.Forget("visits") })
	sdk.Serve(p)
}

func main() {}

func tool[In, Out any](p *sdk.Plugin, name string, run func(*sdk.Call, In) (Out, error)) {
	sdk.AddTool(p, abi.Tool{Name: name, Description: "Uses a helper."}, run)
}

func visit(c *sdk.Call, _ none) (map[string]any, error) {
	var visits int
	found, err := c.Load("visits", &visits)
	if err != nil {
		return nil, err
	}
	return map[string]any{"found": found, "visits": visits}, c.Store("visits", visits+1)
}
