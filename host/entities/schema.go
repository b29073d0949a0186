package entities

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/plaintext"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

const (
	// overviewRoom is the size up to which a list of types has their properties too.
	overviewRoom = 24_000
	// schemaPageRoom is the size of a page of the schema, and of its longest line.
	schemaPageRoom = 24_000
	// mostChoices is how many of an enum's values a summary shows.
	mostChoices = 12
	// briefDescription is the size of a description in a list of types.
	briefDescription = 300
)

type typeSummary struct {
	Name string `json:"name"`
	Wording

	View       bool   `json:"view,omitempty"`
	Properties string `json:"properties,omitempty"`
}

// summaryOf cuts descriptions to room bytes.
func summaryOf(t *model.EntityType, room int) typeSummary {
	return typeSummary{Name: t.Name, Wording: wordingOf(t.Name, t.Description, &t.Design.Element, room), View: t.View}
}

// ListTypes is list_entity_types.
func (s *Service) ListTypes(ctx context.Context, agent Agent, args *abi.ListTypes) (json.RawMessage, error) {
	session, err := s.current(ctx, agent)
	if err != nil {
		return nil, err
	}
	types := slices.DeleteFunc(session.Types(), func(t *model.EntityType) bool { return !session.mentions(t, value.Words(args.Query)) })
	skip := min(max(args.Skip, 0), len(types))
	summaries, size := make([]typeSummary, len(types)-skip), 0
	for i, t := range types[skip:] {
		if summaries[i] = summaryOf(t, briefDescription); size <= overviewRoom {
			summaries[i].Properties = session.outline(t, false)
			size += len(summaries[i].Properties) + 3*len(t.Name)
		}
	}
	list := newPage("types", len(summaries))
	for _, summary := range summaries {
		if size > overviewRoom {
			summary.Properties = ""
		}
		list.addValue(summary)
	}
	list.endList()
	list.number("count", len(types))
	switch {
	case list.more:
		list.number("next_skip", skip+list.items)
	case size > overviewRoom:
		list.string("hint", "get_entity_type gives a type's properties; so does this tool, with a query that leaves fewer types")
	case len(types) == 0:
		list.string("hint", "no type matches, or none is visible to you")
	}
	return list.end("there are more types; repeat the call with skip set to next_skip, or with a query"), nil
}

// mentions reports whether each word begins a word in the name, a label or a description of a type or of a property.
func (s *session) mentions(t *model.EntityType, words []string) bool {
	if len(words) == 0 {
		return true
	}
	names := t.Name + " " + strings.Join(model.Names(s.Properties(t)), " ")
	names += " " + strings.Join(model.NameWords(names), " ") + " " + t.Description + " " + allWords(&t.Design.Element)
	for _, p := range s.Properties(t) {
		names += " " + allWords(&p.Design.Element)
	}
	return !slices.ContainsFunc(words, func(word string) bool { return !value.HasWord(names, word) })
}

// outline describes a type's properties in one line, and if worded is set with what the design calls them.
func (s *session) outline(t *model.EntityType, worded bool) string {
	var parts []string
	for _, p := range s.Properties(t) {
		d := s.describe(p)
		kind := d.Type
		switch {
		case d.References != "":
			kind = "→ " + expr.Spell(d.References)
		case len(d.Choices) > 0 && len(d.Choices) <= mostChoices:
			choices := slices.Clone(d.Choices)
			for i := 0; worded && i < len(p.Design.Choices); i++ {
				choices[i] += inAllLanguages(p.Design.Choices[i].Label)
			}
			kind = "(" + strings.Join(choices, "|") + ")"
		case d.Result != "":
			kind = d.Result + " " + kind
		}
		part := expr.Spell(d.Name) + " " + kind
		for _, note := range []struct {
			applies bool
			text    string
		}{{d.List, " list"}, {d.Multilingual, " multilingual"}, {d.Key, " key"}, {d.Masked, " masked"}} {
			if note.applies {
				part += note.text
			}
		}
		if worded {
			part += inAllLanguages(p.Design.Label)
		}
		if description := p.Design.Description.In(model.DefaultLanguage, ""); worded && description != "" {
			part += " (" + plaintext.Clip(description, briefDescription) + ")"
		}
		parts = append(parts, part)
	}
	return plaintext.Clip(strings.Join(parts, ", "), schemaPageRoom)
}

// SchemaPage is the result of get_schema.
type SchemaPage struct {
	Text string `json:"text"`
}

// Schema is get_schema: the caller's schema as Markdown, in pages.
func (s *Service) Schema(ctx context.Context, agent Agent, args *abi.GetSchema) (SchemaPage, error) {
	session, err := s.current(ctx, agent)
	if err != nil {
		return SchemaPage{}, err
	}
	pages, firstTypes := []string{""}, []string{""}
	for _, t := range session.Types() {
		line := session.schemaLine(t)
		if last := pages[len(pages)-1]; last != "" && len(last)+len(line) > schemaPageRoom {
			pages, firstTypes = append(pages, ""), append(firstTypes, t.Name)
		}
		pages[len(pages)-1] += line
	}
	number := max(args.Page, 1)
	if number > len(pages) {
		return SchemaPage{}, abi.Errorf(abi.CodeNotFound, "the schema has %d pages", len(pages))
	}
	text := fmt.Sprintf("# %s\n\nThe entity types and properties that you may see. `a → B` is a reference: follow it as `a.property`, "+
		"and go back from B with `exists(A where …)`.\n\n%s", agent.Caller.Database, pages[number-1])
	for i := number; i < len(pages); i++ {
		text += fmt.Sprintf("\nTypes from %s on: cellarer://schema?page=%d", expr.Spell(firstTypes[i]), i+1)
	}
	return SchemaPage{text}, nil
}

func (s *session) schemaLine(t *model.EntityType) string {
	line := "- **" + expr.Spell(t.Name) + "**" + inAllLanguages(t.Design.Label)
	if t.View {
		line += " (view)"
	}
	if description := summaryOf(t, briefDescription).Description; description != "" {
		line += " — " + description
	}
	return strings.Join(strings.Fields(line+": "+s.outline(t, true)), " ") + "\n"
}
