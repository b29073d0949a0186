package entities_test

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"

	"cellarer/host"
	"cellarer/host/gate"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

var expressionNow = time.Date(2021, 3, 1, 9, 30, 0, 0, time.UTC)

// expressionSource is one database, which an admin reads through the gate.
type expressionSource struct {
	t    *testing.T
	gate *gate.Gate
	call gate.Call
}

type expressionResult struct {
	Entities, Rows []map[string]any
	Count          int
	NextCursor     string `json:"next_cursor"`
}

func openExpressionSource(t *testing.T, engine storetest.Engine, scripts ...string) *expressionSource {
	t.Helper()
	location := engine.New(t, scripts...)
	h := hosttest.Start(t, host.Options{Now: func() time.Time { return expressionNow }}, server.HTTPOptions{})
	h.Attach("data", location, false)
	h.AddMember(identity.Member{Database: "data", Name: "ann", Admin: true, Attrs: map[string]string{"cities": "Brno, Oslo"}})
	caller, err := h.Identity.Caller(t.Context(), "data", "ann")
	h.Check(err)
	return &expressionSource{t, h.Gate, gate.Call{Caller: caller, Capabilities: abi.Capabilities{abi.DataRead: {abi.AllTypes}}}}
}

// read takes an [abi.Search] or an [abi.Aggregate].
func (s *expressionSource) read(args any) (result expressionResult, err error) {
	operation := "search_entities"
	if _, ok := args.(abi.Aggregate); ok {
		operation = "aggregate_entities"
	}
	encoded, err := json.Marshal(args)
	if err != nil {
		return result, err
	}
	if encoded, err = s.gate.Do(s.t.Context(), &s.call, operation, encoded); err != nil {
		return result, err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	return result, decoder.Decode(&result)
}

// readPages follows a search's cursor to its end, or for more pages than any test has entities.
func (s *expressionSource) readPages(search abi.Search, size int) (entities []map[string]any, err error) {
	search.Limit = &size
	for range 200 {
		page, err := s.read(search)
		if entities = append(entities, page.Entities...); err != nil || page.NextCursor == "" {
			return entities, err
		}
		search.Cursor = page.NextCursor
	}
	return entities, nil
}
