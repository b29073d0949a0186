package entities

import "cellarer/sdk/abi"

// Arguments that several tools share.
const (
	texts     = `"type":"array","items":{"type":"string"}`
	typeArg   = `"type":{"type":"string","description":"Entity type."}`
	selection = `"query":{"type":"string","description":"Words to find in the text properties: all of them, by prefix, ignoring case and accents."},
		"filter":{"type":"string","description":"Expression, e.g. CustomerId.Country = 'Norway' and Total > :min"},
		"params":{"type":"object","description":"Values of the :names in expressions."}`
	propsArg = `"props":{` + texts + `,"description":"Expressions to return, each with an optional 'as NAME'. Default: every property."}`
	sortArg  = `"sort":{` + texts + `,"description":"Expressions, each with an optional 'desc'."}`
)

var readTools = []abi.Tool{
	{
		Name:        "list_entity_types",
		Title:       "List entity types",
		Description: "Lists the entity types (tables and views) that you may read. Start here.",
		Input:       []byte(`{"type":"object","properties":{}}`),
	},
	{
		Name:        "get_entity_type",
		Title:       "Describe an entity type",
		Description: "Gives an entity type's properties, with their types, labels and references.",
		Input:       []byte(`{"type":"object","properties":{"name":{"type":"string"}},"required":["name"]}`),
	},
	{
		Name:  "search_entities",
		Title: "Search entities",
		Description: `Finds entities (rows) of one type; with query and no type, of every type. count is the exact number of matches.
Expressions are SQL's: and or not, = != < <= > >=, + - * / % ||, is null, in, between, like, case when; 'text', :param, "Quoted Name".
A dot follows a reference: CustomerId.SupportRepId.LastName. The other way: exists(Invoice where Total > 20), (sum(UnitPrice * Quantity) from InvoiceLine); add 'via PROPERTY' after the type if there are two ways.
Functions: year, quarter, month, week, day, today, now, lower, upper, length, trim, contains, coalesce, round, abs.
A date matches its whole day. != and not in keep nulls.`,
		Input: []byte(`{"type":"object","properties":{` + typeArg + `,` + selection + `,` + propsArg + `,` + sortArg + `,
			"limit":{"type":"integer","minimum":0,"maximum":1000,"description":"Default 20; 0 gives the count alone."},
			"skip":{"type":"integer","minimum":0},
			"cursor":{"type":"string","description":"next_cursor of the page before."},
			"count":{"type":"boolean","description":"false saves counting the matches."}}}`),
	},
	{
		Name:        "get_entity",
		Title:       "Get an entity",
		Description: "Gives one entity by its _id, with the labels of its references and its attachments.",
		Input: []byte(`{"type":"object","properties":{` + typeArg + `,
			"id":{"type":"string","description":"The entity's _id."},` + propsArg + `},"required":["type","id"]}`),
	},
	{
		Name:        "aggregate_entities",
		Title:       "Aggregate entities",
		Description: "Counts, sums and averages entities, in groups. Prefer it to adding up search results. Expressions are those of search_entities.",
		Input: []byte(`{"type":"object","properties":{` + typeArg + `,` + selection + `,
			"group_by":{` + texts + `,"description":"Expressions, e.g. month(InvoiceDate) as month"},
			"measures":{` + texts + `,"description":"count(*), count(distinct x), sum, avg, min, max, e.g. sum(Total) as total"},
			"having":{"type":"string","description":"Filter over the groups."},` + sortArg + `,
			"limit":{"type":"integer","minimum":0,"maximum":1000}},"required":["type"]}`),
	},
}
