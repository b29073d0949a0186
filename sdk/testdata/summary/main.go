// Command summary is the typed tool that the benchmarks measure: it reads a
// customer's latest orders and sums them up.
package main

import (
	"cellarer/sdk"
	"cellarer/sdk/abi"
)

func init() {
	p := sdk.New(abi.Manifest{Name: "summary", Version: "1.0.0", Capabilities: abi.Capabilities{abi.DataRead: {"orders"}}})
	sdk.AddTool(p, abi.Tool{Name: "summarize", Description: "Sums up a customer's latest orders."}, summarize)
	sdk.Serve(p)
}

func main() {}

type arguments struct {
	Customer int `json:"customer"`
}

type order struct {
	ID       int64   `json:"_id"`
	Customer string  `json:"customer"`
	Status   string  `json:"status"`
	Date     string  `json:"date"`
	Quantity int     `json:"quantity"`
	Total    float64 `json:"total"`
	Note     string  `json:"note"`
}

type summary struct {
	Customer string         `json:"customer"`
	Orders   int            `json:"orders"`
	Total    float64        `json:"total"`
	Statuses map[string]int `json:"statuses"`
}

func summarize(c *sdk.Call, in arguments) (summary, error) {
	page, err := sdk.Search[order](c, abi.Search{
		Type: "orders", Filter: "customer_id = :customer", Params: map[string]any{"customer": in.Customer}, Sort: []string{"date desc"},
	})
	out := summary{Orders: len(page.Entities), Statuses: map[string]int{}}
	for _, o := range page.Entities {
		out.Customer = o.Customer
		out.Total += o.Total
		out.Statuses[o.Status]++
	}
	return out, err
}
