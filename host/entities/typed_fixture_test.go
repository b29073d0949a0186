package entities_test

import (
	"fmt"
	"strings"
	"testing"

	"cellarer/host/store/storetest"
)

// properties spells the items of write_model for a type's properties. Each is "name type" and then more of its set.
func properties(entityType string, all ...string) string {
	items := make([]string, len(all))
	for i, property := range all {
		parts := append(strings.SplitN(property, " ", 3), "")
		items[i] = fmt.Sprintf(`{"kind":"property","set":{"entity_type":%q,"name":%q,"type":%q%s}}`, entityType, parts[0], parts[1], strings.TrimSuffix(","+parts[2], ","))
	}
	return strings.Join(items, ",")
}

func creating(items ...string) deskStep {
	return deskStep{tool: "write_model", args: `{"create":[` + strings.Join(items, ",") + `]}`}
}

func (s deskStep) gives(want string) deskStep { s.want = want; return s }

// finding is a search, with the members of its arguments.
func finding(entityType, members string) deskStep {
	return deskStep{tool: "search_entities", args: strings.Replace(fmt.Sprintf(`{"type":%q,%s}`, entityType, members), ",}", "}", 1)}
}

func getting(entityType string, id int) deskStep {
	return deskStep{tool: "get_entity", args: fmt.Sprintf(`{"type":%q,"id":%d}`, entityType, id)}
}

func updating(entityType string, id int, values string) deskStep {
	return deskStep{args: fmt.Sprintf(`{"op":"update","type":%q,"id":%d,"values":%s}`, entityType, id, values)}
}

func making(entityType, values string) deskStep {
	return deskStep{args: fmt.Sprintf(`{"op":"create","type":%q,"values":%s}`, entityType, values)}
}

func deleting(entityType, ids string) deskStep {
	return deskStep{tool: "delete_entities", args: fmt.Sprintf(`{"type":%q,"ids":[%s]}`, entityType, ids)}
}

// studioModel has every property type.
var studioModel = creating(
	`{"kind":"entity_type","set":{"name":"tag"}},{"kind":"entity_type","set":{"name":"client"}},{"kind":"entity_type","set":{"name":"hour"}}`,
	`{"kind":"entity_type","set":{"name":"job","label":{"en":"Job","cs":"Zakázka"},"description":"Work for a client","title":"number || ' ' || name"}}`,
	properties("tag", "name text", "owner text"),
	properties("client", "name text", `rate decimal "scale":2`, "api_key text"),
	properties("job",
		`number counter "format":"J-{000}"`, `name text "multilingual":true,"length":20,"label":{"en":"Title","cs":"Název"}`, "brief richtext",
		`stage choice "default":"open","choices":[{"value":"open","label":{"en":"Open","cs":"Otevřená"}},"won"]`,
		`client reference "references":"client"`, `tags reference "references":"tag","list":true,"on_delete":"set_null"`,
		`after reference "references":"job","list":true`, `words text "list":true`, `days date "list":true`, `fees decimal "list":true,"scale":2`,
		"scan file", "extra json", "done boolean", "weight float", "due datetime", "owner text",
		`hours formula "formula":"(sum(length) from hour)"`, `price formula "formula":"hours * client.rate","scale":2`),
	properties("hour", `job reference "references":"job","on_delete":"cascade"`, `length decimal "scale":1`, "serial counter"))

const studioData = `{"op":"create","type":"tag","id":"$red","values":{"name":"red","owner":"bob"}},
	{"op":"create","type":"tag","id":"$blue","values":{"name":"blue","owner":"ann"}},
	{"op":"create","type":"client","id":"$c","values":{"name":"Acme","rate":10.25,"api_key":"sk-1"}},
	{"op":"create","type":"job","id":"$j","values":{"name":{"en":"Chair","cs":"Židle"},"brief":"<p>Solid <strong>oak</strong></p>","client":"$c",
		"tags":["$blue","$red"],"words":["Wood","a, b"],"days":["2026-01-02","3.1.2026"],"fees":[1.5,20],"scan":{"name":"plan.txt","text":"four legs"},
		"extra":{"a":[1]},"done":true,"weight":2.5,"due":"2026-03-01T09:30:00","owner":"bob"}},
	{"op":"create","type":"job","values":{"name":"Desk","stage":"won","after":["$j"],"owner":"ann"}},
	{"op":"create","type":"hour","values":{"job":"$j","length":1.5}},{"op":"create","type":"hour","values":{"job":"$j","length":2}}`

// inStudio runs a scenario on each engine, in a database with [studioModel] and [studioData].
func inStudio(t *testing.T, scenario func(*testing.T, *desk)) {
	t.Helper()
	t.Parallel()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		t.Helper()
		t.Parallel()
		d := newDesk(t, engine)
		if d.play(studioModel, deskStep{args: studioData}); !t.Failed() {
			scenario(t, d)
		}
	})
}
