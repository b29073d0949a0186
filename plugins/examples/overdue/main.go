// Overdue is a plugin with one tool, overdue_invoices. A billing service knows
// which invoices are unpaid, and the database knows which of them the caller
// may see: the tool answers with those that both agree on.
//
// Put your service's host in place of billing.example.com, then:
//
//	cellarer plugin build plugins/examples/overdue
//	cellarer plugin install plugins/examples/overdue/overdue.wasm --db chinook
//	cellarer plugin secret set overdue api_key --db chinook < key.txt
package main

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"cellarer/sdk"
	"cellarer/sdk/abi"
)

const (
	host = "billing.example.com"
	// batch is how many invoices are looked up at a time.
	batch = 100
)

func init() {
	p := sdk.New(abi.Manifest{
		Name:         "overdue",
		Version:      "1.0.0",
		Description:  "Overdue invoices, from the billing service.",
		Capabilities: abi.Capabilities{abi.DataRead: {"Invoice"}, abi.HTTP: {host}, abi.Secrets: {"api_key"}},
		Settings:     []abi.Setting{{Name: "url", Description: "Where the service lists overdue invoices.", Default: "https://" + host + "/overdue"}},
	})
	sdk.AddTool(p, abi.Tool{
		Name:        "overdue_invoices",
		Title:       "Overdue invoices",
		Description: "Lists the unpaid invoices that are past their due date, the longest overdue first, with what is still owed.",
		ReadOnly:    true,
	}, overdueInvoices)
	sdk.Serve(p)
}

func main() {}

type arguments struct {
	MinDays int `description:"Only invoices that are at least this many days late." json:"min_days,omitempty" minimum:"0"`
	Limit   int `description:"Default 20."                                          json:"limit,omitempty"    maximum:"100" minimum:"1"`
}

// debt is an invoice as the billing service has it.
type debt struct {
	ID          json.Number `json:"id"`
	Due         string      `json:"due"`
	DaysOverdue int         `json:"days_overdue"`
	Outstanding json.Number `json:"outstanding"`
	// Invoice is the entity, as far as the caller may read it.
	Invoice json.RawMessage `json:"invoice"`
}

type report struct {
	Invoices  []debt `json:"invoices"`
	Truncated bool   `json:"truncated,omitempty"`
}

func overdueInvoices(c *sdk.Call, in arguments) (report, error) {
	debts, err := askService(c, in.MinDays)
	if err != nil {
		return report{}, err
	}
	slices.SortStableFunc(debts, func(a, b debt) int { return b.DaysOverdue - a.DaysOverdue })
	limit := cmp.Or(in.Limit, 20)
	var out report
	for some := range slices.Chunk(debts, batch) {
		visible, err := readInvoices(c, some)
		if err != nil {
			return report{}, err
		}
		// The service answers for everyone, so what the caller cannot read is left out.
		for _, d := range some {
			if d.Invoice = visible[d.ID]; d.Invoice != nil {
				out.Invoices = append(out.Invoices, d)
			}
		}
		if len(out.Invoices) > limit {
			return report{Invoices: out.Invoices[:limit], Truncated: true}, nil
		}
	}
	return out, nil
}

func askService(c *sdk.Call, minDays int) ([]debt, error) {
	response, err := c.HTTP(abi.HTTPRequest{
		URL:     c.Setting("url"),
		Query:   map[string]string{"min_days": strconv.Itoa(minDays)},
		Secrets: []abi.SecretUse{{Name: "api_key"}},
	})
	if err != nil {
		return nil, err
	}
	if response.Status != 200 {
		return nil, abi.Errorf(abi.CodeUnavailable, "the billing service answered with status %d", response.Status)
	}
	var answer report
	err = sdk.Unmarshal(response.Body, &answer)
	return answer.Invoices, err
}

// readInvoices returns those of the debts' invoices that the caller may read, by id.
func readInvoices(c *sdk.Call, debts []debt) (map[json.Number]json.RawMessage, error) {
	ids := make([]json.Number, len(debts))
	for i, d := range debts {
		ids[i] = d.ID
	}
	entities, err := sdk.SearchAll[json.RawMessage](c, abi.Search{Type: "Invoice", Filter: "_id in (:ids)", Params: map[string]any{"ids": ids}})
	found := map[json.Number]json.RawMessage{}
	for _, entity := range entities {
		var key struct {
			ID json.Number `json:"_id"`
		}
		if err := sdk.Unmarshal(entity, &key); err != nil {
			return nil, err
		}
		found[key.ID] = entity
	}
	return found, err
}
