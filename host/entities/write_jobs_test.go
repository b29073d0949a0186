package entities_test

import (
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
)

func TestWriteJobsOnChinook(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		var days atomic.Int64
		clock := func() time.Time { return time.Date(2026, 3, 1+int(days.Load()), 12, 0, 0, 0, time.UTC) }
		d := deskAt(t, hosttest.Start(t, host.Options{Now: clock}, server.HTTPOptions{}), engine.Chinook(t))
		// The sample's names are snake_case in PostgreSQL.
		play := func(steps ...deskStep) {
			t.Helper()
			for i := 0; engine == storetest.Postgres && i < len(steps); i++ {
				for _, text := range []*string{&steps[i].args, &steps[i].want, &steps[i].sql} {
					*text = regexp.MustCompile(`\b(Unit|Invoice|Genre|Track|Customer|MediaType|Total|Name|Quantity|Milliseconds)\w*`).ReplaceAllStringFunc(*text, func(name string) string {
						return strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(name, "_$0"))
					})
				}
			}
			d.play(steps...)
		}
		const raise = `"op":"update","type":"Track","filter":"GenreId.Name = 'Rock'","set":{"UnitPrice":"UnitPrice * 1.1"}`
		rock := func(sum string) deskStep {
			return deskStep{tool: "aggregate_entities", args: `{"type":"Track","filter":"GenreId = 1","measures":["sum(UnitPrice) as s"]}`, want: `"s":` + sum + "}"}
		}
		play(
			deskStep{args: `{"dry_run":true,"changes":[{` + raise + `}]}`, want: `"matched":[1297]…"before":{"UnitPrice":0.99},"after":{"UnitPrice":1.09}`}, rock("1284.03"),
			deskStep{args: `{` + raise + `,"expect":1297}`, keep: "raise", want: `"updated":1297…"rounded":1297`}, rock("1413.73"),
			undoOf("raise", `"updated":1297`), rock("1284.03"),
		)

		invoice := func(key string, lastTrack int) string {
			const line = `,{"op":"create","type":"InvoiceLine","values":{"InvoiceId":"$inv","TrackId":%d,"UnitPrice":0.99,"Quantity":1}}`
			return fmt.Sprintf(`{"idempotency_key":%q,"changes":[{"op":"create","type":"Invoice","id":"$inv","values":{"CustomerId":5,"InvoiceDate":"2026-03-01","Total":2.97}}`+
				line+line+line+"]}", key, 1, 2, lastTrack)
		}
		const sales = "SELECT (SELECT count(*) FROM Invoice), (SELECT count(*) FROM InvoiceLine)"
		play(
			deskStep{args: invoice("a", 3), want: `"created":4…"ids":{"$inv":413}`},
			deskStep{args: invoice("a", 3), want: `"ids":{"$inv":413}…"repeated":true`, sql: sales, rows: "413|2243"},
			deskStep{args: invoice("b", 99999), want: "invalid: changes[3]: `TrackId` refers to no Track", sql: sales, rows: "413|2243"},
		)

		prices := make([]string, 2000)
		for i := range prices {
			prices[i] = fmt.Sprintf(`{"op":"upsert","type":"Track","values":{"TrackId":%d,"Name":"t","MediaTypeId":1,"Milliseconds":1,"UnitPrice":7}}`, 2004+i)
		}
		const priced = "SELECT count(*) FROM Track WHERE UnitPrice = 7"
		all := strings.Join(prices, ",")
		play(
			deskStep{args: strings.Replace(all, `3700,"Name":"t"`, `3700,"Name":null`, 1), want: "invalid: changes[1696]: `Name` is required", sql: priced, rows: "0"},
			deskStep{args: all, want: `"created":500,"updated":1500`, sql: priced, rows: "2000"},
		)

		for _, total := range []string{"30", "31"} {
			days.Add(1)
			play(deskStep{args: `{"op":"update","type":"Invoice","id":404,"values":{"Total":` + total + `}}`})
		}
		play(
			deskStep{tool: "get_history", args: `{"actor":"ann","since":"2026-03-02","until":"2026-03-02"}`,
				want: `"at":"2026-03-02T12:00:00Z","actor":"ann","via":"hosttest…write_entities"…"id":404,"before":{"Total":25.86},"after":{"Total":30}}],"more":false`},
			deskStep{tool: "get_history", args: `{"type":"Invoice","id":404}`, want: `"after":{"Total":30}…"before":{"Total":30},"after":{"Total":31}`},
		)
	})
}
