package model

import (
	"strings"

	"cellarer/sdk"
	"cellarer/sdk/abi"
)

// job is a prompt with one argument, which follows the steps if it is given.
type job struct {
	abi.Prompt

	steps, lead string
}

func (j job) get(_ *sdk.Call, args map[string]string) (sdk.Contents, error) {
	text := j.steps
	if given := strings.TrimSpace(args[j.Arguments[0].Name]); given != "" {
		text += "\n\n" + j.lead + given
	}
	return sdk.Contents{sdk.Text(text)}, nil
}

var jobs = []job{
	{
		Prompt: abi.Prompt{
			Name: "explore", Title: "Explore the data", Description: "Finds out what this database holds, and what can be asked of it.",
			Arguments:    []abi.PromptArgument{{Name: "topic", Description: "What you are interested in."}},
			Capabilities: abi.Capabilities{abi.DataRead: {abi.AllTypes}},
		},
		steps: `Explain this database to me as to a new colleague. Change nothing.
1. Call list_entity_types, and pick the few types that the others refer to or that record what happens.
2. For each, get the count, the range of its dates and its main totals with aggregate_entities, and look at three entities with search_entities.
3. Call run_query without a name to see the saved queries, and search_docs for the team's own words.
Then say what the business does, how the main types relate, and five questions that the data can answer. Give only figures that a tool returned.`,
		lead: "Concentrate on: ",
	},
	{
		Prompt: abi.Prompt{
			Name: "check_consistency", Title: "Check consistency", Description: "Looks for gaps, duplicates and totals that do not add up.",
			Arguments:    []abi.PromptArgument{{Name: "type", Description: "One entity type; default all."}},
			Capabilities: abi.Capabilities{abi.DataRead: {abi.AllTypes}},
		},
		steps: `Check this database's data for faults. Change nothing. Learn the types with list_entity_types and get_entity_type, then count with search_entities (limit 0) and aggregate_entities, never by reading every entity:
1. Parents without children: not exists(Child).
2. Totals that differ from their lines: Total != (sum(Price * Quantity) from Line).
3. Duplicates: group_by lower(trim(Name)), having count(*) > 1.
4. Missing values that a business needs, negative amounts, dates in the future or in the wrong order.
For each fault give the count, the filter that finds it, three examples and a proposed cure. Say which checks found nothing. What I may not see is not counted.`,
		lead: "Check only: ",
	},
	{
		Prompt: abi.Prompt{
			Name: "build_app", Title: "Build an app", Description: "Builds an application from a description: types, rules, pages, rights and sample data.",
			Arguments:    []abi.PromptArgument{{Name: "description", Description: "What the app is for, and who uses it.", Required: true}},
			Capabilities: abi.Capabilities{abi.ModelRead: nil, abi.DocsRead: nil},
		},
		steps: `Build an application in this database.
1. Call get_model to see what is there, and reuse its types. Read model.md with get_doc (collection cellarer), and search_docs for the team's conventions.
2. Send the whole app in one write_model: the app, entity types and properties with labels, rules as before_save scripts, a view page with a figure, a chart and a table, and a user group with a rights group. If it changes what exists, show me a dry_run first. Never set allow_data_loss without asking me.
3. If the types are new, add believable sample entities in one write_entities, and check with a dry_run that a rule refuses a bad one.
Then give me the URLs of the pages and forms, and say who may do what.`,
		lead: "The application: ",
	},
	{
		Prompt: abi.Prompt{
			Name: "analyse_performance", Title: "Analyse performance", Description: "Finds what is slow, and the indexes that would mend it.",
			Arguments:    []abi.PromptArgument{{Name: "symptom", Description: "The page, form or query that feels slow."}},
			Capabilities: abi.Capabilities{abi.InsightRead: nil, abi.ModelRead: nil},
		},
		steps: `Find out what is slow in this database, and why.
1. Call get_insight with view usage, and rank by total time, then by mean time.
2. Read the slowest elements with get_model, and the sizes of their types with get_insight view counts.
3. Call get_insight with view indexes. Keep the fixes that serve those elements: each index slows writes a little.
4. Show me the fixes with a dry_run of write_model. When I agree, apply them and run the slow query again.
Report the times that were measured, and say so if too little usage has been logged to tell.`,
		lead: "What feels slow: ",
	},
}
