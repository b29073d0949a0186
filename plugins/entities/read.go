package entities

import "cellarer/sdk/abi"

// Arguments that several tools share. A client pays for every word here in every conversation.
const (
	texts     = `"type":"array","items":{"type":"string"}`
	typeArg   = `"type":{"type":"string"}`
	idArg     = `"id":{"type":"string"}`
	skipArg   = `"skip":{"type":"integer"}`
	paramsArg = `"params":{"type":"object"}`
)

var readTools = []abi.Tool{
	{
		Name:        "list_entity_types",
		Description: "Lists the entity types (tables, views) you may see, with their properties and references. Start here. query narrows by name.",
		Input:       []byte(`{"type":"object","properties":{"query":{"type":"string"},` + skipArg + `}}`),
	},
	{
		Name:        "get_entity_type",
		Description: "One entity type in full: properties, what is required, who refers to it, what you may do.",
		Input:       []byte(`{"type":"object","properties":{"name":{"type":"string"},` + skipArg + `},"required":["name"]}`),
	},
	{
		Name: "search_entities",
		Description: `Finds entities (rows). query: words to find in any text, ignoring case and accents; without type it searches every type. count is exact; limit 0 gives only that.
filter, props and sort are SQL expressions, not statements: and or not = != < > + - * / || in between like case, 'text', :param, "Odd Name".
A dot follows a reference: CustomerId.SupportRepId.LastName. The other way: exists(Invoice where Total > 20), (sum(UnitPrice * Quantity) from InvoiceLine); add via PROPERTY after the type if there are two ways.
Functions: year quarter month week day today now lower upper length trim substr contains coalesce round abs number text; today() - 30, d + interval '1 month'. A date matches its whole day; != keeps nulls.`,
		Input: []byte(`{"type":"object","properties":{` + typeArg + `,"query":{"type":"string"},
			"filter":{"type":"string","description":"CustomerId.Country = 'Norway' and Total > :min"},` + paramsArg + `,
			"props":{` + texts + `,"description":"Default all. Each may end in: as NAME"},
			"sort":{` + texts + `,"description":"Each may end in: desc"},
			"limit":{"type":"integer","description":"Default 20, at most 1000"},` + skipArg + `,
			"cursor":{"type":"string"},"count":{"type":"boolean"}}}`),
	},
	{
		Name:        "get_entity",
		Description: "One entity by its _id, with its references' labels, its attachments and, if writable, its _version.",
		Input:       []byte(`{"type":"object","properties":{` + typeArg + `,` + idArg + `,"props":{` + texts + `}},"required":["type","id"]}`),
	},
	{
		Name:        "aggregate_entities",
		Description: "Counts and sums in groups; use it instead of adding up search results. Expressions as in search_entities; having and sort may use the names given.",
		Input: []byte(`{"type":"object","properties":{` + typeArg + `,"query":{"type":"string"},"filter":{"type":"string"},` + paramsArg + `,
			"group_by":{` + texts + `,"description":"month(InvoiceDate) as month"},
			"measures":{` + texts + `,"description":"count(*), count(distinct x), sum(Total) as total, avg, min, max"},
			"having":{"type":"string"},"sort":{` + texts + `},"limit":{"type":"integer"},` + skipArg + `},"required":["type"]}`),
	},
	{
		Name:        "run_query",
		Description: "Runs a saved query with its params; filter and query narrow it further. Without name, lists them.",
		Input: []byte(`{"type":"object","properties":{"name":{"type":"string"},` + paramsArg + `,"filter":{"type":"string"},"query":{"type":"string"},
			"sort":{` + texts + `},"limit":{"type":"integer"},` + skipArg + `,"cursor":{"type":"string"},"count":{"type":"boolean"}}}`),
	},
	{
		Name:        "get_history",
		Description: "Who changed what, when and how, with before and after; oldest first. since and until are ISO dates or times. Keep next_cursor to get later changes.",
		Input: []byte(`{"type":"object","properties":{` + typeArg + `,` + idArg + `,"actor":{"type":"string"},"since":{"type":"string"},"until":{"type":"string"},
			"change_id":{"type":"string"},"newest_first":{"type":"boolean"},"limit":{"type":"integer"},"cursor":{"type":"string"}}}`),
	},
	{
		Name:        "explain_access",
		Description: "What you may do to a type or an entity, and by which grant; with no arguments, who you are. Admins may ask about another user.",
		Input:       []byte(`{"type":"object","properties":{` + typeArg + `,` + idArg + `,"user":{"type":"string"}}}`),
	},
}
