package app

import (
	"bytes"
	"encoding/json"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/exactjson"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

// values are those of an entity by property. They stay JSON, so that a document keeps the order of its members.
type values map[string]json.RawMessage

// entity is one that exists, as the person sees it.
type entity struct {
	apps.Inspection

	Values      values           `json:"entity"`
	Labels      map[string]any   `json:"labels"`
	Attachments []abi.Attachment `json:"attachments"`
}

// decoded returns a value with its numbers exact, and nil for none.
func decoded(raw json.RawMessage) any { return exactjson.Value(raw) }

func (e *entity) text(member string) string { return screen.Spell(decoded(e.Values[member])) }

func (e *entity) id() string { return e.text("_id") }

func (e *entity) title() string { return screen.Title(e.id(), e.text(expr.LabelName)) }

// numberOf spells an id that is short enough to tell namesakes apart by, unless the title is that id.
func numberOf(id, title string) string {
	if len(id) > 16 || strings.TrimPrefix(title, "#") == id {
		return ""
	}
	return "#" + id
}

// readEntity reads an entity with its texts whole. Its version is read first,
// so a change between the two readings makes a save fail its check.
func readEntity(v *screen.Visit, t *apps.Type, id string) (*entity, error) {
	e, err := screen.Ask[entity](v, "get_entity", abi.Get{Type: t.Name, ID: id})
	if err != nil {
		return nil, err
	}
	if v.Lang != model.DefaultLanguage { // which is that of get_entity's own labels
		named, err := screen.Ask[entity](v, "get_entity", abi.Get{Type: t.Name, ID: id, Props: []string{v.LabelProp()}})
		if err != nil {
			return nil, err
		}
		e.Values[expr.LabelName], e.Labels = named.Values[expr.LabelName], nil
	}
	request := apps.EntityRequest{Type: t.Name, ID: id}
	for _, p := range t.Properties {
		// These end what stands for an image, and for the rest of a text that was too long for an agent.
		if raw := e.Values[p.Name]; bytes.Contains(raw, []byte("(base64)]]")) || bytes.Contains(raw, []byte("cut to fit]]")) {
			request.Whole = append(request.Whole, p.Name)
		}
	}
	if err := v.Do("inspect_entity", request, &e.Inspection); err != nil {
		return nil, err
	}
	for name, whole := range e.Whole {
		if p := t.Property(name); (p.List || p.Multilingual || p.Type == model.JSONType) && json.Valid([]byte(whole)) {
			e.Values[name] = json.RawMessage(whole)
		} else {
			e.Values[name] = quoted(whole)
		}
	}
	return e, nil
}

func quoted(text string) json.RawMessage {
	raw, _ := json.Marshal(text) // a string always can be
	return raw
}
