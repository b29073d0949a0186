package screen

import (
	"context"
	"encoding/json"

	"cellarer/host/apps"
	"cellarer/host/exactjson"
	"cellarer/host/expr"
	"cellarer/host/gate"
	"cellarer/sdk/abi"
)

// Row is an entity or a group, as the gate gives it. Its numbers are [json.Number].
type Row map[string]any

// ID returns an entity's `_id` as text.
func (r Row) ID() string { return Spell(r["_id"]) }

// Title returns what an entity is called that was asked for with [Visit.LabelProp].
func (r Row) Title() string { return Title(r.ID(), Spell(r[expr.LabelName])) }

// LabelProp asks the gate for what an entity is called in the person's language.
func (v *Visit) LabelProp() string { return "label('" + v.Lang + "') as " + expr.LabelName }

// Found is the result of a search.
type Found struct {
	Entities   []Row  `json:"entities"`
	Count      int    `json:"count"`
	NextCursor string `json:"next_cursor"`
	Truncated  bool   `json:"truncated"`
}

// Groups is the result of an aggregate.
type Groups struct {
	Rows      []Row `json:"rows"`
	Truncated bool  `json:"truncated"`
}

// capabilities narrow nothing: a page does what its person may do.
var capabilities = abi.Capabilities{abi.DataRead: {abi.AllTypes}, abi.DataWrite: {abi.AllTypes}}

// GateCall returns the call with which the visit asks the gate. Its tool is what the history says after the client.
func (v *Visit) GateCall() *gate.Call {
	call := &gate.Call{Caller: v.Caller, Tool: "app", Capabilities: capabilities, Form: v.Form}
	if v.Form != "" {
		call.Tool = "form " + v.Form
	}
	return call
}

// Do runs an operation of the gate, and reads its answer into result unless that is nil.
func (v *Visit) Do(operation string, args, result any) error {
	encoded, err := json.Marshal(args)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(v.Context(), v.services.Timeout)
	defer cancel()
	answer, err := v.services.Gate.Do(ctx, v.GateCall(), operation, encoded)
	if err != nil || result == nil {
		return err
	}
	return exactjson.Decode(answer, result)
}

// Ask is [Visit.Do] for an operation whose result is a struct.
func Ask[Result any](v *Visit, operation string, args any) (*Result, error) {
	result := new(Result)
	if err := v.Do(operation, args, result); err != nil {
		return nil, err
	}
	return result, nil
}

// Search is search_entities.
func (v *Visit) Search(args abi.Search) (*Found, error) {
	return Ask[Found](v, "search_entities", args)
}

// Aggregate is aggregate_entities.
func (v *Visit) Aggregate(args abi.Aggregate) (*Groups, error) {
	return Ask[Groups](v, "aggregate_entities", args)
}

// Write is write_entities.
func (v *Visit) Write(changes ...abi.Change) (*abi.Written, error) {
	return Ask[abi.Written](v, "write_entities", abi.Write{Changes: changes})
}

// Type describes an entity type. The gate is asked once in a visit.
func (v *Visit) Type(name string) (*apps.Type, error) {
	if t := v.types[name]; t != nil {
		return t, nil
	}
	t, err := Ask[apps.Type](v, "get_app_type", apps.Request{Name: name, Language: v.Lang})
	v.types[name] = t
	return t, err
}

// ViewPage returns a view page's controls.
func (v *Visit) ViewPage(name string) (*apps.Screen, error) {
	return v.screen("get_view_page", apps.Request{Name: name, Language: v.Lang})
}

// FormOf returns the controls of the form of that name or, with no name, of the type's first.
func (v *Visit) FormOf(name, entityType string) (*apps.Screen, error) {
	return v.screen("get_form", apps.FormRequest{Request: apps.Request{Name: name, Language: v.Lang}, Type: entityType})
}

func (v *Visit) screen(operation string, args any) (*apps.Screen, error) {
	screen, err := Ask[apps.Screen](v, operation, args)
	if err != nil {
		return nil, err
	}
	for name, t := range screen.Types {
		v.types[name] = t
	}
	return screen, nil
}
