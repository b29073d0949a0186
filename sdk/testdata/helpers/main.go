// Command helpers is a plugin that uses each of the SDK's typed helpers.
package main

import (
	"encoding/json"
	"errors"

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
	p := sdk.New(abi.Manifest{Name: "helpers", Version: "1", Capabilities: abi.Capabilities{abi.DataRead: {"item"}, abi.DataWrite: {"item"}, abi.KV: nil,
		abi.ModelRead: nil, abi.ModelWrite: nil, abi.InsightRead: nil}})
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
	tool(p, "saved", saved)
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

// saved saves a query, and reads it back in each way.
func saved(c *sdk.Call, _ none) (map[string]any, error) {
	set := json.RawMessage(`{"name": "second", "entity_type": "item", "filter": "id = :id", "params": [{"name": "id", "default": 2}]}`)
	written, writeErr := sdk.WriteModel(c, abi.WriteModel{Create: []abi.Item{{Kind: "query", ID: "$q", Set: set}}})
	_, renameErr := sdk.Rename(c, abi.Rename{Kind: "query", ID: "second", Label: "The second"})
	answer, runErr := sdk.RunQuery[key](c, abi.RunQuery{Name: "second"})
	queries, listErr := sdk.Queries(c)
	overview, modelErr := sdk.GetModel[struct {
		Queries []struct {
			Name string `json:"name"`
		} `json:"queries"`
	}](c, abi.GetModel{})
	insight, insightErr := sdk.GetInsight[struct {
		Counts []struct {
			Type string `json:"type"`
		} `json:"counts"`
	}](c, abi.GetInsight{View: "counts"})
	return map[string]any{"ids": written.IDs, "found": answer.Entities, "queries": queries, "model": overview, "insight": insight},
		errors.Join(writeErr, renameErr, runErr, listErr, modelErr, insightErr)
}
