package sdk

import "cellarer/sdk/abi"

// Answer is what a saved query gives: a page of entities, or if it is an aggregate, rows.
type Answer[T any] struct {
	Entities   []T    `json:"entities"`
	Count      int    `json:"count"`
	NextCursor string `json:"next_cursor"`

	Rows []T `json:"rows"`
	// Truncated says that the result was cut to fit.
	Truncated bool `json:"truncated"`
}

// RunQuery runs a saved query.
func RunQuery[T any](c *Call, run abi.RunQuery) (Answer[T], error) {
	return Ask[Answer[T]](c, "run_query", run)
}

// Queries returns the saved queries that the caller can run.
func Queries(c *Call) ([]abi.SavedQuery, error) {
	var all []abi.SavedQuery
	for {
		list, err := Ask[abi.Queries](c, "run_query", abi.RunQuery{Skip: len(all)})
		if err != nil {
			return nil, err
		}
		if all = append(all, list.Queries...); !list.Truncated {
			return all, nil
		}
	}
}
