// Research is a plugin with the tools search and fetch, in the shape that
// ChatGPT's research modes need. It works on any database, within the caller's
// rights.
//
//	cellarer plugin build plugins/examples/research
//	cellarer plugin install plugins/examples/research/research.wasm
package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"cellarer/sdk"
	"cellarer/sdk/abi"
)

func init() {
	p := sdk.New(abi.Manifest{
		Name:         "research",
		Version:      "1.0.0",
		Description:  "search and fetch, for ChatGPT's research modes.",
		Capabilities: abi.Capabilities{abi.DataRead: {abi.AllTypes}},
		Settings:     []abi.Setting{{Name: "link", Description: "What a citation's URL begins with; TYPE/ID follows.", Default: "cellarer://entity/"}},
	})
	sdk.AddTool(p, abi.Tool{
		Name:        "search",
		Description: "Finds the records that hold all of some words, such as a name. Give keywords, not a question. Read a result with fetch.",
	}, search)
	sdk.AddTool(p, abi.Tool{Name: "fetch", Description: "Gives the whole of a record that search has found."}, fetch)
	sdk.Serve(p)
}

func main() {}

// document is a result of search, and the beginning of one of fetch.
type document struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

func newDocument(c *sdk.Call, entityType string, e entity) document {
	id := url.PathEscape(entityType) + "/" + url.PathEscape(e.text("_id"))
	return document{ID: id, Title: entityType + ": " + cmp.Or(e.text("_label"), e.text("_id")), URL: c.Setting("link") + id}
}

// entity leaves its values as JSON, so that numbers keep their digits.
type entity map[string]json.RawMessage

func (e entity) text(property string) string {
	var text string
	if err := sdk.Unmarshal(e[property], &text); err != nil {
		return string(e[property])
	}
	return text
}

type searchArguments struct {
	Query string `description:"Words to find, by prefix, ignoring case and accents." json:"query"`
}

type results struct {
	Results []document `json:"results"`
}

func search(c *sdk.Call, in searchArguments) (results, error) {
	found, err := sdk.Search[entity](c, abi.Search{Query: in.Query, Count: new(false)})
	var out results
	for _, e := range found.Entities {
		// An entity of a view or of a table without a key could not be fetched.
		if e.text("_id") != "" {
			out.Results = append(out.Results, newDocument(c, e.text("_type"), e))
		}
	}
	return out, err
}

type fetchArguments struct {
	ID string `description:"The id of a result of search." json:"id"`
}

type fetched struct {
	document

	Text     string            `json:"text"`
	Metadata map[string]string `json:"metadata"`
}

func fetch(c *sdk.Call, in fetchArguments) (fetched, error) {
	entityType, id, ok := splitID(in.ID)
	if !ok {
		return fetched{}, abi.Errorf(abi.CodeInvalid, "`%s` is not an id", in.ID).WithHint("use one that search gave, such as Customer/5")
	}
	got, err := sdk.Get[entity](c, abi.Get{Type: entityType, ID: id})
	if err != nil {
		return fetched{}, err
	}
	var text strings.Builder
	for _, property := range slices.Sorted(maps.Keys(got)) {
		if value := got.text(property); value != "" && !strings.HasPrefix(property, "_") {
			text.WriteString(property + ": " + value + "\n")
		}
	}
	return fetched{newDocument(c, entityType, got), text.String(), map[string]string{"type": entityType}}, nil
}

func splitID(documentID string) (entityType, id string, ok bool) {
	entityType, id, ok = strings.Cut(documentID, "/")
	entityType, badType := url.PathUnescape(entityType)
	id, badID := url.PathUnescape(id)
	return entityType, id, ok && badType == nil && badID == nil
}
