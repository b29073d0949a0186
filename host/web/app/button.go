package app

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/registry"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

// offers reports whether the person could use a button. A tool that is not theirs leaves no trace.
func (e *editor) offers(button *apps.Control) (bool, error) {
	if button.Tool == "" {
		return e.Caller.Scopes.Has(identity.ScopeWrite), nil
	}
	tools, err := e.pages.tools.View(e.Context(), e.Caller)
	if err != nil {
		return false, err
	}
	_, offered := tools.Tool(button.Tool)
	return offered, nil
}

func findButton(nodes []*node, name string) *node {
	for _, n := range nodes {
		if n.Type == model.ButtonControl && n.Name == name && !n.Locked {
			return n
		}
		if found := findButton(n.Nodes, name); found != nil {
			return found
		}
	}
	return nil
}

// press runs a button on an entity that is saved, and leads to the page that tells how it went.
func (e *editor) press(name string, id any, saved bool) error {
	var pressed *abi.Pressed
	var err error
	switch button := findButton(e.layout, name); {
	case button == nil:
		err = abi.Errorf(abi.CodeForbidden, "%s", e.T("This button cannot be used now."))
	case button.Tool != "":
		pressed, err = e.callTool(button.Control, id)
	default:
		pressed, err = screen.Ask[abi.Pressed](e.Visit, "press_button", abi.PressButton{Type: e.t.Name, ID: id, Script: button.Script})
	}
	next := e.path(id)
	if err != nil {
		text, ok := e.Explain(err)
		if !ok {
			return err
		}
		if text = page.Sentence(e.inLabels(text)); saved {
			text = e.T("Your changes are saved, but the action failed.") + " " + text
		}
		e.FlashError(text)
		return e.leave(next)
	}
	if pressed.Open != nil {
		next = e.EntityPath(pressed.Open.Type, pressed.Open.ID)
	} else if !e.canRead(id) {
		next = e.TypePath(e.t.Name)
	}
	e.Flash(cmp.Or(strings.Join(pressed.Messages, " "), e.T("Done.")))
	return e.leave(next)
}

func (e *editor) callTool(button *apps.Control, id any) (*abi.Pressed, error) {
	saved, err := readEntity(e.Visit, e.t, screen.Spell(id))
	if err != nil {
		return nil, err
	}
	arguments := values{}
	for key, argument := range button.Arguments {
		if name, ok := apps.EntityArgument(argument); ok {
			if p := e.t.Property(name); p != nil {
				name = p.Name
			}
			// To a tool, an argument that is left out is one that has no value.
			if argument = saved.Values[name]; decoded(argument) == nil {
				continue
			}
		}
		arguments[key] = argument
	}
	ctx, cancel := context.WithTimeout(e.Context(), e.pages.Timeout)
	defer cancel()
	result, err := e.pages.tools.Call(ctx, e.Caller, button.Tool, []byte(screen.Spell(arguments)), registry.Exchange{})
	if err != nil {
		return nil, err
	}
	if result.Questions != nil {
		return nil, abi.Errorf(abi.CodePlugin, "%s", e.T("The tool has a question, which a button cannot answer."))
	}
	messages := e.summary(result.JSON)
	for _, content := range result.Content {
		if content.Text != "" {
			messages = append(messages, content.Text)
		}
	}
	return &abi.Pressed{Messages: messages}, nil
}

// summary words a tool's result: its `message`, or else its plain members.
func (e *editor) summary(result json.RawMessage) []string {
	members, _ := decoded(result).(map[string]any)
	if message, ok := members["message"].(string); ok {
		return []string{message}
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		switch member := members[name].(type) {
		case string, bool, json.Number:
			parts = append(parts, page.Sentence(model.Humanize(name)+": "+e.Text(nil, member)))
		}
	}
	return parts
}
