package admin

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"cellarer/host/plaintext"
	"cellarer/host/web/page"
)

// entry is what a change did to one entity.
type entry struct {
	ChangeID string                     `json:"change_id"`
	At       time.Time                  `json:"at"`
	Actor    string                     `json:"actor"`
	Via      string                     `json:"via"`
	Undoes   string                     `json:"undoes"`
	Op       string                     `json:"op"`
	Type     string                     `json:"type"`
	ID       any                        `json:"id"`
	Before   map[string]json.RawMessage `json:"before"`
	After    map[string]json.RawMessage `json:"after"`
}

// verb is how an entry's op is shown.
type verb struct{ Text, Tone string }

var verbs = map[string]verb{
	"create": {page.Text("created"), "ok"}, "update": {page.Text("changed"), "accent"}, "delete": {page.Text("deleted"), "bad"},
	"share": {Text: page.Text("shared")}, "unshare": {Text: page.Text("unshared")},
	"attach": {Text: page.Text("file added")}, "detach": {Text: page.Text("file removed")},
}

// Verb says what was done.
func (e entry) Verb() verb {
	if known, ok := verbs[e.Op]; ok {
		return known
	}
	return verb{Text: e.Op}
}

type difference struct{ Property, Before, After string }

// Differences lists the properties that have a value on either side.
func (e entry) Differences() (differences []difference) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(e.Before)), maps.Keys(e.After))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if d := (difference{name, spell(e.Before[name]), spell(e.After[name])}); d.Before != "" || d.After != "" {
			differences = append(differences, d)
		}
	}
	return differences
}

const maxValueLength = 300

// spell shows null as nothing, and so tells empty text from it by its quotes.
func spell(value json.RawMessage) string {
	text := string(value)
	if text == "null" {
		return ""
	}
	if text != `""` {
		_ = json.Unmarshal(value, &text) // what is not a string stays JSON
	}
	return plaintext.Shorten(text, maxValueLength)
}
