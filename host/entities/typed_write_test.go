package entities_test

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"cellarer/host/rights"
)

func TestAMultilingualTextIsWrittenByLanguage(t *testing.T) {
	inStudio(t, func(_ *testing.T, d *desk) {
		name := func(want string) deskStep { return getting("job", 1).gives(`"name":` + want + `,"brief"`) }
		const image = `<img src=\"data:image/png;base64,AAAA\">`
		d.play(
			updating("job", 1, `{"name":{"de":"Stuhl","cs":null}}`).kept("de"), name(`{"de":"Stuhl","en":"Chair"}`),
			deskStep{tool: "get_history", args: `{"change_id":"@de"}`}.gives(`"before":{"name":{"cs":"Židle","en":"Chair"}},"after":{"name":{"de":"Stuhl","en":"Chair"}}`),
			undoOf("de", ""), updating("job", 1, `{"name":"Seat"}`), name(`{"cs":"Židle","en":"Seat"}`),
			deskStep{args: `{"op":"update","type":"job","id":1,"set":{"name":"upper(name)"}}`}, name(`{"cs":"Židle","en":"SEAT"}`),
			deskStep{args: `{"op":"update","type":"job","id":1,"set":{"name":"null"}}`}, name(`{"cs":"Židle"}`), getting("job", 1).gives(`"_label":"J-001 Židle"`),
			updating("job", 1, `{"name":{"cs":""}}`), name("null"),
			updating("job", 1, `{"name":{"Czech":"x"}}`).gives("invalid:…is no language"),
			updating("job", 1, `{"name":{"cs":"twenty-one characters"}}`).gives("invalid:…20 characters"),
			deskStep{args: `{"op":"upsert","type":"job","key":["name"],"values":{"name":"Desk"}}`}.gives("invalid:…cannot be matched on"),
			creating(properties("job", `page richtext "multilingual":true`)), updating("job", 1, `{"page":{"en":"a`+image+`","cs":"b`+image+`"}}`),
			updating("job", 1, `{"page":{"cs":"none"}}`).gives("invalid:…`page` in cs: the text has 0 image placeholders"),
			updating("job", 1, `{"page":{"cs":"c[[Image: png, 0 kB, removed (base64)]]"}}`),
			finding("job", `"filter":"page.cs = 'cdata:image/png;base64,AAAA'","props":["page"]`).gives(`"en":"a<img src=\"[[Image…"count":1`),
		)
	})
}

func TestListsRefuseWhatIsNoItem(t *testing.T) {
	inStudio(t, func(_ *testing.T, d *desk) {
		d.play(
			creating(properties("job", `stages choice "list":true,"choices":["a","b"],"default":["b"]`, `flags boolean "list":true`, `times datetime "list":true`, `big integer "list":true`)),
			making("job", `{"flags":[true,false],"times":["2026-01-01T10:00:00"],"big":["9007199254740993",1]}`),
			finding("job", `"filter":"contains(big, 9007199254740993) and contains(stages, 'b')","props":["stages","flags","times","big","text(flags) || text(times) as t"]`).
				gives(`"stages":["b"],"flags":[true,false],"times":["2026-01-01T10:00:00"],"big":["9007199254740993",1],"t":"true, false2026-01-01T10:00:00"}]`),
			updating("job", 1, `{"words":"wood"}`).gives("invalid:…takes a list"),
			updating("job", 1, `{"words":[null]}`).gives("invalid:…null among its items"),
			updating("job", 1, `{"fees":[1.005]}`).gives("invalid:…2 decimal places"),
			updating("job", 1, `{"stages":["c"]}`).gives("invalid:…no choice 'c'"),
			updating("job", 1, `{"tags":[1,"1"]}`).gives("invalid:…twice"),
			updating("job", 1, `{"words":[`+strings.Repeat(`"a",`, 1000)+`"a"]}`).gives("limit:"),
			updating("job", 1, `{"words":[]}`).kept("empty"), finding("job", `"filter":"id = 1 and words is null"`).gives(`"words":[]`),
			undoOf("empty", ""), getting("job", 1).gives(`"words":["Wood","a, b"]`),
		)
	})
}

func TestAListNeverRefersToWhatIsMissingOrHidden(t *testing.T) {
	inStudio(t, func(_ *testing.T, d *desk) {
		tags := func(want string) deskStep { return getting("job", 1).gives(`"tags":` + want) }
		d.Grant("db", rights.Grant{Type: "job", To: "bob", Can: rights.AllActions, Where: "owner = 'bob'"})
		d.Grant("db", rights.Grant{Type: "tag", To: "bob", Can: rights.AllActions, Where: "owner = 'bob' or name = 'green' and exists(job where owner = 'bob')"})
		const refused = "invalid: changes[0]: `tags` refers to no tag"
		d.play(
			making("tag", `{"id":3,"name":"green"}`),
			updating("job", 1, `{"tags":[9]}`).gives(refused), updating("job", 1, `{"tags":[9]}`).by("bob").gives(refused),
			updating("job", 1, `{"tags":[3]}`).by("bob").gives(refused),
			updating("job", 1, `{"tags":[1,2]}`).by("bob"), getting("job", 1).by("bob").gives(`"labels":{"tags":["red",null]}`),
			deleting("tag", "1").by("bob").kept("red").gives(`"updated":1,"deleted":1`), tags("[2]"), undoOf("red", "").by("bob"), tags("[1,2]"),
			updating("job", 2, `{"tags":[1]}`),
			deleting("tag", "1").by("bob").gives("conflict: an entity cannot be deleted: other entities refer to it"), tags("[1,2]"),
			deleting("job", "1").gives("conflict: a job cannot be deleted: entities of job refer to it through `after`"),
			deleting("job", "1,2").kept("both"), undoOf("both", ""), getting("job", 2).gives(`"after":[1]`),
			making("tag", `{"id":4,"name":"late"}`).kept("late"), updating("job", 2, `{"tags":[4]}`), undoOf("late", "conflict:"),
			updating("job", 2, `{"tags":[]}`).kept("cleared"), deleting("tag", "4"), undoOf("cleared", "invalid:…refers to no tag"),
		)
	})
}

func TestListingAndDeletingAtOnceLeavesNoDanglingItem(t *testing.T) {
	inStudio(t, func(_ *testing.T, d *desk) {
		for id := 3; id < 23; id++ {
			d.must("ann", "write_entities", fmt.Sprintf(`{"changes":[{"op":"create","type":"tag","id":%d}]}`, id))
			var both sync.WaitGroup
			both.Go(func() {
				_, _ = d.ask("ann", "write_entities", fmt.Sprintf(`{"changes":[{"op":"create","type":"job","values":{"tags":[%d]}}]}`, id))
			})
			d.must("ann", "delete_entities", fmt.Sprintf(`{"type":"tag","ids":[%d]}`, id))
			both.Wait()
		}
		d.play(finding("job", `"filter":"length(tags) > (count(*) from tags)"`).gives(`"count":0`))
	})
}

func TestACounterGivesEachNumberOnce(t *testing.T) {
	inStudio(t, func(_ *testing.T, d *desk) {
		three := `{"changes":[` + strings.Repeat(`{"op":"create","type":"hour","values":{"length":1}},`, 2) + `{"op":"create","type":"hour"}]}`
		var writers sync.WaitGroup
		for range 8 {
			writers.Go(func() {
				for range 5 {
					if _, err := d.ask("ann", "write_entities", three); err != nil {
						d.tb.Error(err)
					}
				}
			})
		}
		writers.Wait()
		d.Grant("db", rights.Grant{Type: "job", To: "bob", Can: rights.AllActions, Hide: []string{"number"}})
		number := func(id int, want string) deskStep { return getting("job", id).gives(`"number":"` + want + `"`) }
		d.play(
			deskStep{sql: "SELECT count(DISTINCT serial), max(serial) FROM hour", rows: "122|122"},
			deleting("job", "2").kept("gone"), making("job", `{"id":3}`).by("bob"), number(3, "J-003"), undoOf("gone", ""), number(2, "J-002"),
			making("job", `{"number":"J-009"}`).gives("invalid:…is a counter"), updating("job", 1, `{"number":"J-002"}`).gives("invalid:…is a counter"),
			deskStep{args: `{"op":"update","type":"job","id":1,"set":{"number":"'x'"}}`}.gives("invalid:…is a counter"),
			deskStep{args: `{"op":"upsert","type":"job","key":["number"],"values":{"number":"J-002","done":true}}`}.gives(`"updated":1`),
			deskStep{sql: "INSERT INTO job (id, number) VALUES (50, 'J-004'), (51, 'J-1000')"},
			making("job", `{"id":60}`), number(60, "J-1001"),
		)
	})
}

var fileID = regexp.MustCompile(`"scan":\{"id":"([^"]+)"`)

func TestAFileIsUnderItsPropertysRights(t *testing.T) {
	inStudio(t, func(_ *testing.T, d *desk) {
		current := func() string {
			return fileID.FindStringSubmatch(d.as("ann").Call("get_entity", `{"type":"job","id":1}`))[1]
		}
		reading := func(id string) deskStep { return deskStep{tool: "read_attachment", args: `{"id":"` + id + `"}`} }
		first := current()
		d.Grant("db", rights.Grant{Type: "job", To: "bob", Can: rights.Read | rights.Update, Mask: []string{"scan"}})
		d.Grant("db", rights.Grant{Type: "job", To: "bob", Can: rights.Read | rights.Update, Where: "id = 2"})
		d.play(
			reading(first).gives("four legs"), reading(first).by("bob").gives("not_found:"),
			updating("job", 1, `{"scan":null}`).by("bob").gives("forbidden:"),
			updating("job", 2, `{"scan":{"id":"`+first+`","name":"plan.txt","size":9}}`).by("bob").gives("invalid:…not its own"),
			updating("job", 1, `{"scan":{"id":"`+first+`","name":"plan.txt","size":9,"mime_type":"text/plain"}}`), reading(first).gives("four legs"),
			updating("job", 1, `{"scan":"plan.txt"}`).gives("invalid:…takes a file"),
			deskStep{args: `{"op":"update","type":"job","filter":"true","expect":2,"values":{"scan":{"name":"a","text":"b"}}}`}.gives("invalid:…belongs to one entity"),
			deskStep{args: `{"op":"update","type":"job","id":2,"set":{"scan":"extra"}}`}.gives("invalid:…cannot be set to an expression"),
			updating("job", 1, `{"scan":{"name":"plan.txt","content_base64":"dGhyZWU="}}`).kept("new"), reading(first).gives("not_found:"),
			undoOf("new", ""), reading(first).gives("four legs"),
			deleting("job", "1,2").kept("gone"), reading(first).gives("not_found:"), undoOf("gone", ""), reading(first).gives("four legs"),
			deskStep{args: `{"history":false,"changes":[{"op":"update","type":"job","id":1,"values":{"scan":null}}]}`}.
				leaves("SELECT count(*) FROM _cellarer_contents WHERE id = '"+first+"'", "0"),
		)
	})
}

// A value that its writer cannot see is recorded even without history, and with it the rest of that entity's save.
func TestASaveThatIsRecordedWithoutHistoryKeepsTheFileThatItReplaces(t *testing.T) {
	inStudio(t, func(_ *testing.T, d *desk) {
		first := fileID.FindStringSubmatch(d.as("ann").Call("get_entity", `{"type":"job","id":1}`))[1]
		d.play(
			creating(properties("job", "password text")),
			deskStep{args: `{"history":false,"changes":[{"op":"update","type":"job","id":1,"values":{"password":"x","scan":{"name":"a.txt","text":"b"}}}]}`}.kept("saved"),
			undoOf("saved", ""), deskStep{tool: "read_attachment", args: `{"id":"` + first + `"}`}.gives("four legs"),
		)
	})
}

func TestAFormulaDoesNotChangeAVersion(t *testing.T) {
	inStudio(t, func(_ *testing.T, d *desk) {
		version := regexp.MustCompile(`"_version":("\w+")`).FindStringSubmatch(d.as("ann").Call("get_entity", `{"type":"job","id":1}`))[1]
		guarded := deskStep{args: `{"op":"update","type":"job","id":1,"if_match":` + version + `,"set":{"weight":"price"}}`}
		d.play(updating("hour", 1, `{"length":8}`), guarded, getting("job", 1).gives(`"weight":102.5`), guarded.gives("conflict:"))
	})
}

func TestScriptsWriteEveryType(t *testing.T) {
	inStudio(t, func(_ *testing.T, d *desk) {
		script := func(entityType, event, source string) string {
			return fmt.Sprintf(`{"kind":"script","set":{"entity_type":%q,"event":%q,"source":%q}}`, entityType, event, source)
		}
		d.Grant("db", rights.Grant{Type: "job", To: "bob", Can: rights.AllActions})
		d.Grant("db", rights.Grant{Type: "hour", To: "bob", Can: rights.AllActions})
		d.play(
			creating(script("job", "before_save", `if (!old) { entity.name = {cs: "Nová"}; entity.tags = [2]; entity.scan = {name: "a.txt", text: entity.name.cs} }`),
				script("job", "after_save", `if (!old) cellarer.call("write_entities", {changes: [{op: "create", type: "hour", values: {job: entity.id, length: 2}}]})`),
				script("tag", "before_delete", `if (cellarer.call("search_entities", {type: "job", filter: "contains(tags, " + entity.id + ")"}).count > 1) throw new Error("in use")`)),
			making("job", `{"id":3,"name":"New"}`).by("bob"),
			getting("job", 3).gives(`"number":"J-003","name":{"cs":"Nová","en":"New"}…"tags":[2]…"name":"a.txt","size":5…"hours":2`),
			finding("hour", `"filter":"job = 3"`).gives(`"serial":3`),
			making("job", `{"tags":[2]}`).by("bob").gives("invalid:…refers to no entity"),
			deleting("tag", "2").gives("script:…in use"), deleting("tag", "1"), getting("job", 1).gives(`"tags":[2]`),
		)
	})
}
