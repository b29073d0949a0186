package abi

import "encoding/json"

// The arguments and results of the gate's operations that run a form's scripts.

// OpenForm is the arguments of open_form, which runs the scripts of the events
// before_open and after_open.
type OpenForm struct {
	Type string `json:"type"`
	// ID is nil for a new entity, which begins with Values.
	ID     any            `json:"id,omitempty"`
	Values map[string]any `json:"values,omitempty"`
}

// Opened is what the scripts have made of a form.
type Opened struct {
	// Values are those that the scripts have changed, spelt as get_entity spells them.
	Values map[string]json.RawMessage `json:"values,omitempty"`
	// Hidden and Locked hold names of properties and of controls.
	Hidden   []string `json:"hidden,omitempty"`
	Locked   []string `json:"locked,omitempty"`
	Messages []string `json:"messages,omitempty"`
}

// PressButton is the arguments of press_button, which runs a script that has no event.
type PressButton struct {
	Type   string `json:"type"`
	ID     any    `json:"id"`
	Script string `json:"script"`
}

// Pressed is what a button's script has done.
type Pressed struct {
	// ChangeID is empty if nothing was written, or no history was kept.
	ChangeID string   `json:"change_id,omitempty"`
	Messages []string `json:"messages,omitempty"`
	// Open is the entity to show next, if it is another.
	Open *EntityName `json:"open,omitempty"`
}

// EntityName names one entity.
type EntityName struct {
	Type string `json:"type"`
	ID   any    `json:"id"`
}
