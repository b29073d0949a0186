package entities_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
)

// reader asks one database's admin questions over MCP.
type reader struct {
	*hosttest.Client

	t        *testing.T
	host     *hosttest.Host
	location string
}

func newReader(t *testing.T, location string) reader {
	t.Helper()
	h := hosttest.New(t)
	h.Attach("db", location, false)
	return reader{h.Client("db", identity.Administrator), t, h, location}
}

// answers checks that a result holds each of the parts, to the letter.
func (r reader) answers(tool, args string, parts ...string) string {
	r.t.Helper()
	result := r.Call(tool, args)
	for _, part := range parts {
		if !strings.Contains(result, part) {
			r.t.Errorf("%s %s\n gave %.1500s\nwithout %s", tool, args, result, part)
		}
	}
	return result
}

// refuses checks the code of an error, and that its message and hint hold each of the parts.
func (r reader) refuses(tool, args, code string, parts ...string) {
	r.t.Helper()
	err := r.Fail(tool, args)
	for _, part := range append(parts, code+":") {
		if text := string(err.Code) + ": " + err.Error(); !strings.Contains(text, part) {
			r.t.Errorf("%s %s\n failed with %s\nwithout %s", tool, args, text, part)
		}
	}
}

type listing struct {
	Entities   []map[string]json.RawMessage
	Rows       []map[string]json.RawMessage
	Count      int
	Truncated  bool
	NextCursor string `json:"next_cursor"`
	NextSkip   int    `json:"next_skip"`
}

func (r reader) list(tool, args string) (l listing) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Call(tool, args)), &l); err != nil {
		r.t.Fatal(err)
	}
	return l
}

var chinookName = regexp.MustCompile(`'[^']*'|\b(?:[A-Z][a-z]+){2,}\b`)

// inSnakeCase respells names as the PostgreSQL edition of Chinook has them.
func inSnakeCase(args string) string {
	return chinookName.ReplaceAllStringFunc(args, func(name string) string {
		if name[0] == '\'' {
			return name
		}
		return strings.Join(model.NameWords(name), "_")
	})
}

func TestReadingJobsOnChinook(t *testing.T) {
	jobs := []struct {
		name, tool, args string
		want             []string
	}{
		{"revenue by month", "aggregate_entities",
			`{"type":"Invoice","group_by":["month(InvoiceDate) as month"],"measures":["count(*) as n","sum(Total) as total"]}`,
			[]string{`{"rows":[{"month":"2021-01","n":6,"total":35.64},`, `{"month":"2025-12","n":7,"total":38.62}]}`}},
		{"months", "aggregate_entities", `{"type":"Invoice","measures":["count(distinct month(InvoiceDate)) as months","count(*) as n","sum(Total) as total"]}`,
			[]string{`[{"months":60,"n":412,"total":2328.6}]`}},
		{"Czech invoices", "search_entities",
			`{"type":"Invoice","filter":"CustomerId.Country = 'Czech Republic' and Total > :min","params":{"min":10},"props":["Total","CustomerId.LastName as customer"],"sort":["Total desc"]}`,
			[]string{`[{"_id":404,"Total":25.86,"customer":"Holý"},{"_id":306,"Total":16.86,"customer":"Wichterlová"}],"count":2`}},
		{"genres", "aggregate_entities",
			`{"type":"InvoiceLine","group_by":["TrackId.GenreId.Name as genre"],"measures":["sum(UnitPrice * Quantity) as sold"],"sort":["sold desc"],"limit":3}`,
			[]string{`[{"genre":"Rock","sold":826.65},{"genre":"Latin","sold":382.14},{"genre":"Metal","sold":261.36}]`}},
		{"artists without an album", "search_entities", `{"type":"Artist","filter":"not exists(Album)","limit":0}`, []string{`"entities":[],"count":71,`}},
		{"tracks never sold", "search_entities", `{"type":"Track","filter":"not exists(InvoiceLine)","limit":0}`, []string{`"count":1519,`}},
		{"totals that differ", "search_entities", `{"type":"Invoice","filter":"Total != (sum(UnitPrice * Quantity) from InvoiceLine)"}`, []string{`"count":0,`}},
		{"between days", "search_entities", `{"type":"Invoice","filter":"InvoiceDate between '2021-01-01' and '2021-02-01'"}`, []string{`"count":8,`}},
		{"not Apple", "search_entities", `{"type":"Customer","filter":"Company != 'Apple Inc.'"}`, []string{`"count":58,`}},
		{"a name with no type", "search_entities", `{"query":"frantisek wichterlova"}`, []string{`"_id":5,"_label":"František Wichterlová"`, `"count":1,`}},
		{"one entity", "get_entity", `{"type":"Invoice","id":404}`, []string{`:25.86`, `:"Helena Holý"},"attachments":[]`}},
		{"a key of two parts", "get_entity", `{"type":"PlaylistTrack","id":"1,3402"}`, []string{`"_id":"1,3402"`, `:"Music"`}},
	}
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		r := newReader(t, engine.Chinook(t))
		for _, job := range jobs {
			t.Run(job.name, func(t *testing.T) {
				r, args := r, job.args
				if r.t = t; engine.Dialect == store.Postgres {
					args = inSnakeCase(args)
				}
				r.answers(job.tool, args, job.want...)
			})
		}
	})
}
