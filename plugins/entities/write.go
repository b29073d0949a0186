package entities

import "cellarer/sdk/abi"

const (
	dryRunArg = `"dry_run":{"type":"boolean"}`
	onceArg   = `"idempotency_key":{"type":"string"}`
	filterArg = `"filter":{"type":"string"},` + paramsArg + `,"expect":{"type":"integer"}`
)

var writeTools = []abi.Tool{
	{
		Name: "write_entities",
		Description: `Creates and changes entities in one transaction; undo_change takes it back. values are literals, set are expressions: {"Price":"Price * 1.1"}.
create: an id such as "$a" is temporary, for later changes to use as a reference's value. update: by id (if_match: its _version), or by filter with expect, the number it matches, which dry_run reports. upsert: matches on the properties in key.
A repeated call with the same idempotency_key writes nothing. atomic false keeps the changes before one that fails. Keep [[Image…]] placeholders in text. history false and scripts false are for admins' bulk data.`,
		Input: []byte(`{"type":"object","properties":{"changes":{"type":"array","items":{"type":"object","properties":{
			"op":{"type":"string","enum":["create","update","upsert","delete"]},` + typeArg + `,` + idArg + `,"values":{"type":"object"},
			"set":{"type":"object","additionalProperties":{"type":"string"}},` + filterArg + `,"key":{` + texts + `},"if_match":{"type":"string"}},"required":["op","type"]}},
			` + dryRunArg + `,` + onceArg + `,"atomic":{"type":"boolean"},"history":{"type":"boolean"},"scripts":{"type":"boolean"}},"required":["changes"]}`),
	},
	{
		Name:        "delete_entities",
		Description: "Deletes entities and what cascades from them: by ids, or by filter with expect, the number it matches, which dry_run reports.",
		Input:       []byte(`{"type":"object","properties":{` + typeArg + `,"ids":{` + texts + `},` + filterArg + `,` + dryRunArg + `,` + onceArg + `,"scripts":{"type":"boolean"}},"required":["type"]}`),
	},
	{
		Name:        "undo_change",
		Description: "Takes a change back exactly, unless that would overwrite a later one.",
		Input:       []byte(`{"type":"object","properties":{"change_id":{"type":"string"},` + dryRunArg + `,"scripts":{"type":"boolean"}},"required":["change_id"]}`),
	},
	{
		Name:        "write_attachment",
		Description: "Adds, replaces or deletes an entity's file of this name.",
		Input: []byte(`{"type":"object","properties":{` + typeArg + `,` + idArg + `,"name":{"type":"string"},"content_base64":{"type":"string"},
			"text":{"type":"string"},"mime_type":{"type":"string"},"delete":{"type":"boolean"}},"required":["type","id","name"]}`),
	},
	{
		Name:        "share_entity",
		Description: "Shares one entity with a user or group:NAME, or sets who may read it; returns its shares. For admins and its owners.",
		Input: []byte(`{"type":"object","properties":{` + typeArg + `,` + idArg + `,"with":{"type":"string"},
			"level":{"type":"string","enum":["viewer","expander","editor","owner","noaccess","none"]},
			"sharing":{"type":"string","enum":["private","domain","public"]}},"required":["type","id"]}`),
	},
}
