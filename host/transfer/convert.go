package transfer

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/transfer/sheet"
	"cellarer/host/transfer/spelling"
	"cellarer/sdk/abi"
)

// convert returns a cell's value as an [entities.Row] holds it.
func (c *column) convert(seen sighting) (any, error) {
	text := strings.TrimSpace(seen.cell.Text)
	switch {
	case seen.cell.Kind == sheet.Blank:
		return nil, nil
	// In an existing type, N/A taken as empty would erase a value.
	case c.kind != model.Text && (text == "" || c.isNew && spelling.IsMissing(text)):
		return nil, nil
	case seen.cell.Kind == sheet.Broken:
		return nil, c.brokenFault(seen)
	case c.design != nil && (c.design.Multilingual || c.design.Type == model.FileType):
		return objectOrText(seen.cell.Text), nil
	case c.design != nil && c.design.Choices != nil && !c.design.List:
		return c.choice(seen.cell.Text), nil
	case c.kind.IsNumber():
		if n, ok := parseNumber(seen.cell.Kind, text, c.mark); ok {
			return json.Number(n.String()), nil
		}
		if c.refers {
			return nil, c.misfit(seen, "is no id", "give the id of the entity that it refers to, not its name")
		}
		return nil, c.misfit(seen, "is no number", "write it like 1234"+string(rune(c.mark))+"5")
	case c.kind == model.Boolean:
		if truth, ok := spelling.ParseFlag(text); ok {
			return truth, nil
		}
		return nil, c.misfit(seen, "is neither true nor false", "write true or false")
	case c.kind.IsTime():
		return c.convertDate(seen, text)
	case c.kind == model.JSON && json.Valid([]byte(text)) && !strings.ContainsAny(text[:1], "{["):
		return json.RawMessage(text), nil // As a string, 12 would become "12".
	default:
		return seen.cell.Text, nil
	}
}

func objectOrText(text string) any {
	var object map[string]any
	if json.Unmarshal([]byte(text), &object) != nil || object == nil {
		return text
	}
	return object
}

// choice returns the value of the choice that a cell names by a label, and otherwise the cell.
func (c *column) choice(text string) string {
	if chosen, known := c.chosen[text]; known {
		return chosen
	}
	chosen, choices := text, c.design.Choices
	if !slices.ContainsFunc(choices, func(choice model.Choice) bool { return choice.Value == text }) {
		if i := findLabelled(text, len(choices), func(i int) model.Label { return choices[i].Label }); i >= 0 {
			chosen = choices[i].Value
		}
	}
	if c.chosen == nil {
		c.chosen = map[string]string{}
	}
	c.chosen[text] = chosen // one that is no choice ends the import, so these are few
	return chosen
}

func (c *column) convertDate(seen sighting, text string) (any, error) {
	date, ok := spelling.ParseDate(text, c.order)
	switch {
	case !ok && c.holdsDays():
		return nil, c.misfit(seen, "is a number, not a date", fmt.Sprintf("pass --serial-dates %q", c.header))
	case !ok:
		return nil, c.misfit(seen, "is no date", "write it like 2024-12-31")
	case c.kind == model.Date:
		return strings.TrimSuffix(date.ISO, "T00:00:00"), nil
	default:
		return date.ISO, nil
	}
}

func (c *column) misfit(seen sighting, cause, cure string) *abi.Error {
	return c.fault(seen, "%s", cause).WithHint("%s, or pass --null %.60q if it means no value", cure, seen.cell.Text)
}

func (c *column) brokenFault(seen sighting) *abi.Error {
	return c.misfit(seen, "is a formula without a value", "mend it and save the file from a spreadsheet")
}
