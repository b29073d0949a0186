package entities_test

import (
	"encoding/json"
	"strings"
	"testing"

	"cellarer/host/rights"
)

func TestEveryTypeIsReadAsItWasWritten(t *testing.T) {
	inStudio(t, func(_ *testing.T, d *desk) {
		d.play(
			getting("job", 1).gives(`{"entity":{"_id":1,"id":1,"number":"J-001","name":{"cs":"Židle","en":"Chair"},"brief":"<p>Solid <strong>oak</strong></p>",`+
				`"stage":"open","client":1,"tags":[2,1],"after":[],"words":["Wood","a, b"],"days":["2026-01-02","2026-01-03"],"fees":[1.5,20],"scan":{"id":"…`+
				`","name":"plan.txt","size":9,"mime_type":"text/plain"},"extra":{"a":[1]},"done":true,"weight":2.5,"due":"2026-03-01T09:30:00","owner":"bob",`+
				`"hours":3.5,"price":35.88,"_label":"J-001 Chair","_version":…"labels":{"client":"Acme","tags":["blue","red"]},"attachments":[]`),
			getting("job", 2).gives(`"name":{"en":"Desk"}…"hours":null,"price":null…"labels":{"after":["J-001 Chair"]}`),
			getting("hour", 2).gives(`"serial":2,"_label":"2"…"labels":{"job":"J-001 Chair"}`),
		)
	})
}

func TestExpressionsOnEveryType(t *testing.T) {
	inStudio(t, func(t *testing.T, d *desk) {
		for _, c := range [][2]string{
			{"name || ''", `"Chair","Desk"`}, {"name.cs", `"Židle",null`}, {"text(name, 'cs')", `"Židle","Desk"`}, {"name like 'ch%'", "true,false"},
			{"_label", `"J-001 Chair","J-002 Desk"`}, {"label('cs')", `"J-001 Židle","J-002 Desk"`}, {"label(client)", `"Acme",null`}, {"client._label", `"Acme",null`},
			{"label(stage)", `"Open","won"`}, {"label(stage, 'cs')", `"Otevřená","won"`}, {"label(tags)", `"blue, red",null`}, {"label(scan)", `"plan.txt",null`},
			{"length(words)", "2,0"}, {"words is null", "false,true"}, {"contains(words, 'WOOD')", "true,false"}, {"'wood' in (words)", "false,false"}, {"contains(words, 'a')", "false,false"},
			{"text(days)", `"2026-01-02, 2026-01-03",null`}, {"contains(days, '3 Jan 2026')", "true,false"}, {"text(fees)", `"1.5, 20",null`}, {"contains(fees, 1.50)", "true,false"},
			{"contains(tags, 2)", "true,false"}, {"exists(tags where name = 'red')", "true,false"}, {"(max(name) from tags)", `"red",null`},
			{"(count(*) from after)", "0,1"}, {"(count(*) from job via after)", "1,0"}, {"(sum(price) from after)", "null,35.88"},
			{"scan.size + 1", "10,null"}, {"price > 35.87", "true,null"}, {"price * 2", "71.76,null"},
		} {
			result, err := d.ask("ann", "search_entities", `{"type":"job","props":["`+c[0]+` as v"]}`)
			var page struct{ Entities []struct{ V json.RawMessage } }
			if _ = json.Unmarshal([]byte(result), &page); len(page.Entities) != 2 || string(page.Entities[0].V)+","+string(page.Entities[1].V) != c[1] {
				t.Errorf("%s gives %s %v, want %s", c[0], result, err, c[1])
			}
		}
		d.play(
			finding("job", `"props":["name"],"sort":["name desc"],"limit":1`).gives(`"name":{"en":"Desk"}}]…next_cursor`),
			finding("job", `"props":["id"],"sort":["price desc nulls first","words"]`).gives(`"id":2…"id":1`),
			creating(properties("hour", `one formula "formula":"1"`)), finding("job", `"props":["(sum(one * weight) from hour) as w"]`).gives(`"w":5}…"w":null}`),
			finding("tag", `"props":["(count(*) from job) as n"]`).gives(`"n":1…"n":1`),
			finding("hour", `"props":["job.price"],"filter":"job.hours > 3"`).gives(`"job.price":35.88…"count":2`),
			deskStep{tool: "aggregate_entities", args: `{"type":"job","group_by":["label(stage) as s","name","days","hours"],"measures":["sum(price) as p"],"sort":["s","days"]}`}.
				gives(`[{"s":"Open","name":"Chair","days":["2026-01-02","2026-01-03"],"hours":3.5,"p":35.88},{"s":"won","name":"Desk","days":[],"hours":null,"p":null}]`),
			finding("job", `"filter":"tags.name = 'red'"`).gives("invalid:…exists(tags where"),
			finding("job", `"filter":"stage = 'opn'"`).gives("invalid:…did you mean `open`"),
			finding("job", `"props":["label(stage, 'Czech!')"]`).gives("invalid: a language"),
		)
	})
}

func TestATextSearchLooksInEveryLanguageAndItem(t *testing.T) {
	inStudio(t, func(_ *testing.T, d *desk) {
		for _, step := range []deskStep{updating("job", 2, `{"name":{"de":"Ein\nTisch"},"words":["x\ny"]}`), creating(`{"kind":"index","set":{"entity_type":"job","text":true}}`)} {
			d.play(step)
			for words, count := range map[string]string{"zidle": "1", "chair oak wood": "1", "strong": "0", "cs": "0", "j": "2", "plan": "0", "tisch y": "1", "ntisch": "0"} {
				d.play(finding("job", `"query":"`+words+`","limit":0`).gives(`"count":` + count))
			}
		}
		d.play(updating("job", 2, `{"name":{"de":"Pult"}}`), finding("job", `"query":"pult"`).gives(`"count":1`))
	})
}

func TestTheDesignsWordsDescribeAType(t *testing.T) {
	inStudio(t, func(t *testing.T, d *desk) {
		d.Grant("db", rights.Grant{Type: "job", To: "bob", Can: rights.AllActions, ReadOnly: []string{"stage"}, Hide: []string{"hours"}})
		describing := deskStep{tool: "get_entity_type", args: `{"name":"job"}`}
		d.play(
			describing.gives(`"label":"Job","description":"Work for a client","labels":{"cs":"Zakázka","en":"Job"}…{"type":"job","via":"after"}…`+
				`"type":"counter"…"computed":true…{"name":"name","type":"text","label":"Title","labels":{"cs":"Název","en":"Title"},"max_length":20,"multilingual":true}…`+
				`"choices":["open","won"],"choice_labels":{"open":{"cs":"Otevřená","en":"Open"}},"default":"open"}…"type":"reference","label":"Tags","references":"tag","list":true}…`+
				`"type":"file"…"scale":2,"result":"decimal","formula":"hours * client.rate","computed":true`),
			describing.by("bob").gives(`"default":"open","read_only":true…{"name":"tags","type":"integer","label":"Tags","list":true}…"result":"decimal","computed":true`),
			deskStep{tool: "list_entity_types", args: `{"query":"nazev"}`}.gives(`"name":"job"…name text multilingual…price decimal formula…"count":1`),
		)
		schema, err := d.ask("bob", "get_schema", "{}")
		for _, want := range []string{"**job** [cs: Zakázka; en: Job] — Work for a client", "name text multilingual [cs: Název; en: Title]", "(open [cs: Otevřená; en: Open]|won)"} {
			if !strings.Contains(schema, want) || strings.Contains(schema, "hours") {
				t.Errorf("wanted %s, and no hours, in %s %v", want, schema, err)
			}
		}
	})
}

func TestFormulasUnderRights(t *testing.T) {
	inStudio(t, func(_ *testing.T, d *desk) {
		d.play(creating(properties("job", `key formula "formula":"coalesce(client.name, 'none')"`, `rate formula "formula":"coalesce(client.rate, -1)"`)))
		shown := finding("job", `"props":["hours","price","rate","key"],"filter":"id = 1"`).by("bob")
		d.Grant("db", rights.Grant{Type: "job", To: "bob", Can: rights.Read, Where: "price > 30"})
		d.play(shown.by("ann").gives(`"hours":3.5,"price":35.88,"rate":10.25,"key":"Acme"`), shown.gives(`"hours":null,"price":null,"rate":-1,"key":"none"`),
			finding("job", "").by("bob").gives(`"count":1`))
		d.Grant("db", rights.Grant{Type: "hour", To: "bob", Can: rights.Read, Where: "length < 2"})
		d.Grant("db", rights.Grant{Type: "client", To: "bob", Can: rights.Read, Mask: []string{"rate"}})
		d.play(shown.gives(`"hours":1.5,"price":null,"rate":-1`))
		d.Grant("db", rights.Grant{Type: "client", To: "bob", Can: rights.Read})
		d.play(shown.gives(`"hours":1.5,"price":15.38,"rate":10.25`))
		d.Grant("db", rights.Grant{Type: "job", To: "bob", Can: rights.Read, Where: "price > 30", Mask: []string{"hours"}, Hide: []string{"key"}})
		d.play(shown.gives("invalid: no property `key`"), finding("job", `"props":["hours","price"]`).by("bob").gives(`"hours":"***","price":null`),
			finding("job", `"sort":["hours"]`).by("bob").gives("forbidden:"))
	})
}

func TestFormulasThatCannotBeRightAreRefused(t *testing.T) {
	inStudio(t, func(_ *testing.T, d *desk) {
		formula := func(name, source string) string { return properties("job", name+` formula "formula":"`+source+`"`) }
		doubling := []string{formula("f", "weight + weight")}
		for name := "f"; len(name) < 40; name += "f" {
			doubling = append(doubling, formula(name+"f", name+" + "+name))
		}
		d.play(
			creating(formula("a", "b + 1"), formula("b", "a + 1")).gives("invalid:…circle: a → b → a"),
			creating(formula("a", "(max(a) from after)")).gives("invalid:…circle"),
			deskStep{tool: "write_model", args: `{"update":[{"kind":"entity_type","id":"job","set":{"title":"label(after)"}}]}`}.gives("invalid:…circle"),
			creating(formula("a", "client.api_key")).gives("forbidden:…credential"),
			creating(formula("a", "wieght")).gives("invalid:…did you mean `weight`"),
			creating(formula("a", "owner = $user.name")).gives("invalid:…cannot use $user"),
			creating(doubling...).gives("invalid:…too large"),
			creating(properties("job", `a file "list":true`)).gives("invalid:…cannot have list"),
			creating(properties("job", `a text "list":true,"unique":true`)).gives("invalid:…cannot be unique"),
			updating("job", 1, `{"price":1}`).gives("invalid:…is a formula"),
		)
	})
}

func TestADesignThatNoLongerFitsIsSetAside(t *testing.T) {
	inStudio(t, func(_ *testing.T, d *desk) {
		d.Grant("db", rights.Grant{Type: "job", To: "bob", Can: rights.Read, Where: "price is null"})
		d.play(
			deskStep{sql: "ALTER TABLE client DROP COLUMN rate"}, deskStep{sql: "ALTER TABLE job DROP COLUMN name"},
			deskStep{sql: "ALTER TABLE job DROP COLUMN words"}, deskStep{sql: "ALTER TABLE job ADD COLUMN words integer"},
			getting("job", 1).gives(`"words":null…"hours":3.5,"price":null,"_label":"J-001"`),
			finding("job", `"filter":"price > 1"`).gives("invalid: the formula `price` on job cannot be worked out any more"),
			deskStep{tool: "get_entity_type", args: `{"name":"job"}`}.gives(`"name":"words","type":"integer"…"problem":"its column is…"name":"price"…"problem":"no property `+"`rate`"),
			updating("job", 1, `{"words":7}`),
			finding("job", "").by("bob").gives("not_found:"),
		)
	})
}
