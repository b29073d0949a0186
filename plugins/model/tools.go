package model

import "cellarer/sdk/abi"

// A client pays for every word here in every conversation.
const items = `{"type":"array","items":{"type":"object","properties":{"kind":{"type":"string"},"id":{"type":"string"},"set":{"type":"object"},"url":{"type":"string"}},"required":["kind"]}}`

var tools = []abi.Tool{
	{
		Name: "get_model",
		Description: "The application's model. No arguments: its apps, types, forms and pages, with URLs. app or type: all its items, as write_model takes them. " +
			"view: ddl, groups (users and rights) or history. used_by: what uses an element, such as deal.amount or query:open_deals.",
		Input: []byte(`{"type":"object","properties":{"app":{"type":"string"},"type":{"type":"string"},
			"view":{"type":"string","enum":["ddl","groups","history"]},"used_by":{"type":"string"},"cursor":{"type":"string"}}}`),
		ReadOnly: true, Idempotent: true, Capabilities: abi.Capabilities{abi.ModelRead: nil},
	},
	{
		Name: "write_model",
		Description: `Builds and changes applications, a whole one in one atomic call. An item is {kind, id, set}. In create, id is a temporary "$x" that other items refer to, in any order. The real id is the name; a property's is type.name. update changes only the keys in set; null clears one. Every set takes name, label (text or {"en":…,"cs":…}), description, position, and by kind:
app_group; app: app_group; category: app
entity_type: app, category, title (expression). It gets the key id and a form
property: entity_type, type (text richtext integer decimal float boolean date datetime choice reference file json counter formula), required, unique, default, list, multilingual, scale, choices [text or {value, label}], references (a type), on_delete (refuse cascade set_null), formula, format ("INV-{0000}")
index: entity_type, properties [], unique or text
query: entity_type, app, params [{name, type, default}], and a selection: filter, props, group_by, measures, having, sort, limit as in search_entities and aggregate_entities
script: entity_type, event (before_ or after_ + save, delete, open; none for a button), source (JavaScript with entity, old, user, cellarer.call(tool, args), cellarer.callAsAdmin; throw to refuse)
form: entity_type, app, history; view_page: app
control: form or view_page, parent (a section or tab), width (1-12), type: section, tab, text (text); on a form field (property), grid (entity_type of the children), button (script or tool); on a page, with query or entity_type and a selection: table, figure (measures), chart (chart: bar line pie; group_by, measures), pivot (2 group_by, measures), board, calendar, filter (each with property)
user_group: members [user]; rights_group: to [user or "group:NAME"], grants [{type, can: ["read","create","update","delete"], where ("owner = $user.name"), hide [], mask [], read_only []}]
dry_run shows the DDL and what is affected. atomic false keeps the items before one that fails. There is no undo. More: model.md in the manual.`,
		Input: []byte(`{"type":"object","properties":{"create":` + items + `,"update":` + items + `,"delete":` + items + `,
			"dry_run":{"type":"boolean"},"atomic":{"type":"boolean"},"allow_data_loss":{"type":"boolean"}}}`),
		Capabilities: abi.Capabilities{abi.ModelWrite: nil},
	},
	{
		Name:        "rename",
		Description: "Changes an element's label in one language (default en). Its id stays, so nothing breaks.",
		Input: []byte(`{"type":"object","properties":{"kind":{"type":"string"},"id":{"type":"string"},"label":{"type":"string"},"language":{"type":"string"}},
			"required":["kind","id","label"]}`),
		Idempotent: true, Capabilities: abi.Capabilities{abi.ModelWrite: nil},
	},
}
