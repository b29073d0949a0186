package queries_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"cellarer/docs"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/host/usage"
	"cellarer/sdk/abi"
)

const sales = `
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, email TEXT);
CREATE TABLE invoice (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customer (id), issued DATE, total NUMERIC(10,2), paid BOOLEAN, rep TEXT);
CREATE TABLE salary (id INTEGER PRIMARY KEY, amount INTEGER);
INSERT INTO customer VALUES (1, 'Alba', 'alba@example.com'), (2, 'Bruno', 'bruno@example.com');
INSERT INTO invoice VALUES (1, 1, '2026-01-05', 10.1, true, 'jane'), (2, 1, '2026-02-05', 20.2, false, 'jane'), (3, 2, '2026-02-06', 30.3, false, 'mark'), (4, 2, '2025-12-31', 5, true, 'jane');`

const more = `{"create": [
	{"kind": "query", "set": {"name": "salaries", "entity_type": "salary"}},
	{"kind": "query", "set": {"name": "addresses", "entity_type": "invoice", "props": ["customer.email"], "params": [{"name": "secret", "required": true}]}},
	{"kind": "query", "set": {"name": "mine", "entity_type": "invoice", "props": ["total"], "limit": 2, "filter": "rep = $user.name and (id in (:ids) or paid = :paid)",
		"params": [{"name": "ids", "type": "integer", "default": []}, {"name": "paid", "type": "boolean"}]}}]}`

const plugin = `cellarer.plugin({name: "p", version: "1", capabilities: {"data:read": ["invoice"]}});
cellarer.tool({name: "via_plugin", description: "Runs a query.", input: {type: "object", additionalProperties: true}}, (args) => cellarer.call("run_query", args));`

func manualExamples(t *testing.T) (blocks []string) {
	page, err := docs.Manual.ReadFile("queries.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range regexp.MustCompile("(?s)```json\n(.*?)```").FindAllSubmatch(page, -1) {
		blocks = append(blocks, string(block[1]))
	}
	return blocks
}

func answer(c *hosttest.Client, tool, args string) string {
	text, err := c.Try(tool, args)
	if err != nil {
		return string(err.Code) + ": " + err.Error()
	}
	return text
}

func TestRunQuery(t *testing.T) {
	h, manual := hosttest.New(t), manualExamples(t)
	h.Install("", "p.js", []byte(plugin))
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		db := engine.Name
		h.Attach(db, engine.New(t, sales), false) // whose design is kept in the catalog
		h.Configure(db, "usage_log=true")
		h.AddMember(identity.Member{Database: db, Name: "jane"})
		h.Grant(db, rights.Grant{Type: "invoice", To: "jane", Can: rights.Read, Where: "rep = $user.name"})
		h.Grant(db, rights.Grant{Type: "customer", To: "jane", Can: rights.Read, Hide: []string{"email"}})
		admin, jane := h.Client(db, identity.Administrator), h.Client(db, "jane")
		absent := map[string]string{}
		admin.Call("write_model", manual[0])
		for _, name := range []string{"salaries", "addresses", "adresses"} {
			absent[name] = answer(jane, "run_query", `{"name":"`+name+`"}`)
		}
		admin.Call("write_model", more)
		for name, want := range absent {
			if got := answer(jane, "run_query", `{"name":"`+name+`"}`); got != want || !strings.HasPrefix(got, "not_found") {
				t.Errorf("a query that is hidden gives %s, and one that is missing %s", got, want)
			}
		}

		for _, c := range []struct {
			who              *hosttest.Client
			tool, args, want string
		}{
			{admin, "run_query", manual[1], `{"entities":[{"_id":3,"total":30.3,"customer":"Bruno"},{"_id":2,"total":20.2,"customer":"Alba"}],"count":2,`},
			{jane, "run_query", manual[1], `{"entities":[{"_id":2,"total":20.2,"customer":"Alba"}],"count":1,`},
			{admin, "run_query", manual[2], `{"rows":[{"month":"2026-02","revenue":20.2},{"month":"2026-01","revenue":10.1}]}`},
			{jane, "run_query", manual[3], `{"queries":[{"name":"revenue_by_month","entity_type":"invoice","returns":"rows","params":[{"name":"year","type":"integer","required":true}]}]}`},
			{admin, "run_query", `{"name":"big_invoices","params":{"min":"","since":null},"limit":0}`, `"count":3`},
			{admin, "run_query", `{"name":"big_invoices","params":{"min":"20.2"},"query":"mark"}`, `"count":1`},
			{admin, "run_query", `{"name":"revenue_by_month","params":{"year":"2026"},"skip":1}`, `{"rows":[{"month":"2026-02","revenue":50.5}]}`},
			{jane, "run_query", `{"name":"mine","params":{"ids":[2,"3"],"paid":"true"}}`, `{"_id":2,"total":20.2}],"count":3,"limit":2`},
			{jane, "run_query", `{"name":"mine"}`, `"count":0`},
			{jane, "run_query", `{"limit":1,"skip":1}`, `"params":[{"name":"ids","type":"integer","default":[]},{"name":"paid","type":"boolean"}]}],"truncated":true,"next_skip":2}`},
			{jane, "run_query", `{"skip":3}`, `{"queries":[]}`},
			{admin, "via_plugin", `{"name":"revenue_by_month","params":{"year":2025}}`, `{"rows":[{"month":"2025-12","revenue":5}]}`},
			{admin, "via_plugin", `{"name":"big_invoices"}`, "not_found: no query `big_invoices`"},

			{jane, "run_query", `{"name":"big_invoice"}`, "not_found: no query `big_invoice`; did you mean `big_invoices`?"},
			{jane, "run_query", `{"name":"revenue_by_month"}`, "invalid: the parameter `year` is required"},
			{jane, "run_query", `{"name":"revenue_by_month","params":{"year":1.5}}`, "invalid: the parameter `year` takes a whole number, and was given 1.5"},
			{jane, "run_query", `{"name":"revenue_by_month","params":{"year":1},"cursor":"x"}`, "invalid: a query that gives groups takes no cursor"},
			{jane, "run_query", `{"name":"big_invoices","params":{"snce":"2026-01-01"}}`, "has no parameter `snce`; did you mean `since`?"},
			{jane, "run_query", `{"name":"big_invoices","params":{"since":"soon"}}`, "takes a date"},
			{jane, "run_query", `{"name":"big_invoices","filter":"true) or (true"}`, "invalid: "},
			{jane, "run_query", `{"params":{"min":1}}`, "invalid: the query's `name` is missing"},
		} {
			if got := answer(c.who, c.tool, c.args); !strings.Contains(got, c.want) {
				t.Errorf("%s %s gives %s, want %s", c.tool, c.args, got, c.want)
			}
		}

		var page struct {
			Next string `json:"next_cursor"`
		}
		h.Check(json.Unmarshal([]byte(admin.Call("run_query", `{"name":"big_invoices","limit":2}`)), &page))
		if got := admin.Call("run_query", `{"name":"big_invoices","cursor":"`+page.Next+`"}`); !strings.HasPrefix(got, `{"entities":[{"_id":1,`) {
			t.Errorf("the next page is %s", got)
		}
		totals, err := h.Usage.Totals(t.Context(), db, 1)
		h.Check(err)
		runs := map[string]int64{}
		for _, total := range totals {
			if total.Kind == usage.Query {
				runs[total.Name] = total.Runs
			}
		}
		if runs["mine"] != 2 || len(runs) != 3 {
			t.Errorf("the runs are %v", runs)
		}

		for set, want := range map[string]string{
			`"filter":"totl > 1"`:   "did you mean `total`?",
			`"filter":"total > :x"`: "the parameter `:x` is not declared",
			`"filter":"total > :x","params":[{"name":"x","type":"date"}]`: "is not a number",
			`"params":[{"name":"x","type":"number"}]`:                     "the types are boolean, date,",
			`"params":[{"name":"x","type":"date","default":3}]`:           "takes a date",
			`"params":[{"name":"x"},{"name":"x"}]`:                        "declared twice",
			`"params":[{"name":":x"}]`:                                    "cannot name a parameter",
			`"props":["total"],"measures":["count(*)"]`:                   "`props` cannot go with",
			`"having":"count(*) > 1"`:                                     "`having` needs",
			`"limit":5000`:                                                "1000 at most",
		} {
			err := admin.Fail("write_model", fmt.Sprintf(`{"create":[{"kind":"query","set":{"name":"q","entity_type":"invoice",%s}}]}`, set))
			if err.Code != abi.CodeInvalid || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %s %v; want %s", set, err.Code, err, want)
			}
		}

		h.Configure(db, "read_only=true")
		if got := answer(admin, "write_model", more); !strings.Contains(got, "no tool `write_model` in a read-only database") {
			t.Errorf("with read_only=true: %s", got)
		}
	})
}
