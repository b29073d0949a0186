package rights_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type call struct{ tool, args string }

func callf(tool, format string, args ...any) call { return call{tool, fmt.Sprintf(format, args...)} }

var (
	readTools  = []string{"list_entity_types", "get_entity_type", "get_schema", "search_entities", "get_entity", "aggregate_entities", "explain_access", "get_history", "read_attachment"}
	writeTools = []string{"write_entities", "delete_entities", "undo_change", "write_attachment", "share_entity"}
)

func (c call) writes() bool { return slices.Contains(writeTools, c.tool) }

// asker makes up a person's calls. Most name what the person can see; the rest probe for what they cannot.
type asker struct {
	*dice

	person *person
	w      *world
	// changes and files are ids from earlier answers, and next is the call that goes on from the last.
	changes []int
	files   []string
	next    call
	// settled is the number of the first id whose change may be undone.
	settled int
	// authoring says that the expressions are for formulas, which may read a credential too.
	authoring bool
}

var (
	changeInAnswer  = regexp.MustCompile(`"change_id":"<id (\d+)>"`)
	fileInAnswer    = regexp.MustCompile(`"id":"(<id \d+>)"`)
	cursorInAnswer  = regexp.MustCompile(`"next_cursor":"(<cursor .*? cursor>|[^"]*)"`)
	versionInAnswer = regexp.MustCompile(`^\{"entity":\{"_id":([^,]*),.*"_version":"(\w+)"`)
	typeInCall      = regexp.MustCompile(`"type":"(\w+)"`)
)

func (a *asker) learn(c call, text string) {
	if found := changeInAnswer.FindStringSubmatch(text); found != nil {
		n, _ := strconv.Atoi(found[1])
		a.changes = append(a.changes, n)
	}
	if found := fileInAnswer.FindStringSubmatch(text); found != nil {
		a.files = append(a.files, found[1])
	}
	a.next = call{}
	if found := cursorInAnswer.FindStringSubmatch(text); found != nil && !strings.Contains(c.args, `"cursor"`) {
		a.next = call{c.tool, `{"cursor":"` + found[1] + `",` + c.args[1:]}
	}
	if found := versionInAnswer.FindStringSubmatch(text); found != nil && a.chance(20) {
		a.next = callf("write_entities", `{"dry_run":true,"changes":[{"op":"delete","type":%q,"id":%s,"if_match":%q}]}`, typeInCall.FindStringSubmatch(c.args)[1], found[1], found[2])
	}
}

func (a *asker) table() *table {
	t := pick(a.dice, a.w.tables)
	for tries := 0; tries < 6 && !a.w.standing(a.person, t).seen(); tries++ {
		t = pick(a.dice, a.w.tables)
	}
	if a.chance(4) {
		return &table{name: pick(a.dice, tableNames) + a.one("", "", "x")}
	}
	return t
}

func (a *asker) id(t *table) string {
	if rows := slices.Concat(t.rows, t.gone); len(rows) > 0 && a.chance(70) {
		return pick(a.dice, rows)["id"]
	}
	return t.id(1 + a.IntN(mostID))
}

// column picks one that the person gets at least so much of, but for the odd probe.
func (a *asker) column(t *table, least showing) column {
	if len(t.columns) == 0 || a.chance(2) {
		return column{name: a.one("id", "_id", pick(a.dice, plainNames), pick(a.dice, plainNames)+"x", pick(a.dice, tableNames)+".name")}
	}
	s := a.w.standing(a.person, t)
	for range 8 {
		if c := pick(a.dice, t.columns); s.shows(nil, c.name) >= least || a.chance(4) || a.authoring {
			return c
		}
	}
	return column{name: "id"}
}

// path returns a dotted path, and the name of its last column.
func (a *asker) path(t *table, least showing) (path, last string) {
	c := a.column(t, least)
	if target := a.w.table(c.target); target != nil && a.chance(70) && (a.w.standing(a.person, target).seen() || a.chance(10)) {
		path, last = a.path(target, least)
		return c.name + "." + path, last
	}
	return c.name, c.name
}

// The forms of values, by the column that @ stands for. Many would make an
// engine raise an error on some row, if they were passed on as they are.
var (
	textForms   = []string{"@", "@", "lower(@)", "length(@)", "number(@)", "number(@) * 1e30", "date(@)", "datetime(@) + 1", "@ || 'x'", "substr(@, 2, 3)", "1 / length(@)", "not @"}
	numberForms = []string{"@", "@", "1 / @", "7 % @", "@ * @ * @ * @", "abs(@ - 9223372036854775807)", "round(@ / 3, 2)", "today() + @", "-@", "text(@)"}
	valueForms  = map[string][]string{
		"name": textForms, "owner": textForms, "note": textForms, "password": textForms, "amount": numberForms, "price": numberForms,
		"due":  {"@", "@ + 1", "@ - 400", "@ + interval '9000 years'", "@ - interval '1 month'", "year(@)", "month(@)", "week(@)", "@ - today()"},
		"doc":  {"@.a", "@.a.b", "number(@.a.b)", "text(@)"},
		"open": {"@", "not @", "@ + 1"},
		"tags": {"@", "length(@)", "contains(@, 'ALPHA')", "'12' in (@)", "label(@)"}, "stage": {"@", "label(@)"}, "body": textForms,
		"motto": {"@", "@.cs", "text(@, 'cs')", "number(@)"}, "scan": {"length(@.id)", "@.size + 1", "label(@)"},
		"serial": numberForms, sure: numberForms, calc: textForms,
	}
)

func (a *asker) value(t *table, depth int) string {
	links := a.w.linksTo(t)
	switch n := a.IntN(20); {
	case depth > 0 && n == 0:
		return "case when " + a.condition(t, depth-1) + " then text(" + a.value(t, depth-1) + ") else 'no' end"
	case depth > 0 && n == 1:
		return "coalesce(text(" + a.value(t, depth-1) + "), 'none')"
	case depth > 0 && n < 5 && len(links) > 0:
		l := pick(a.dice, links)
		return "(" + a.measure(l.from, depth-1) + " from " + l.from.name + a.one("", " via "+l.name, " where "+a.condition(l.from, depth-1)) + ")"
	}
	if lists := a.w.listsOf(t); depth > 0 && len(lists) > 0 && a.chance(10) {
		l := pick(a.dice, lists)
		return "(" + a.measure(l.from, depth-1) + " from " + l.from.name + " via " + l.name + ")"
	}
	path, last := a.path(t, visible)
	switch c, _ := t.column(path); {
	case valueForms[last] != nil:
		return strings.ReplaceAll(pick(a.dice, valueForms[last]), "@", path)
	case c.items != "" && depth > 0 && a.chance(50):
		return "(" + a.measure(a.w.table(c.items), depth-1) + " from " + path + ")"
	}
	return a.one(path, path, "label("+path+")", "_label")
}

func (a *asker) measure(t *table, depth int) string {
	v := a.value(t, depth)
	return a.one("count(*)", "count("+v+")", "count(distinct "+v+")", "min(text("+v+"))", "max("+v+")", "sum(length("+v+"))", "avg(length("+v+"))", "sum(number(text("+v+")))")
}

func (a *asker) condition(t *table, depth int) string {
	links := a.w.linksTo(t)
	switch n := a.IntN(12); {
	case depth > 0 && n < 2:
		return a.one("", "not ") + "(" + a.condition(t, depth-1) + a.one(" and ", " or ") + a.condition(t, depth-1) + ")"
	case depth > 0 && n < 4 && len(links) > 0:
		l := pick(a.dice, links)
		return a.one("", "not ") + "exists(" + l.from.name + a.one("", " where "+a.condition(l.from, depth-1)) + ")"
	case n < 7:
		return "(" + a.value(t, depth) + ")" + a.one(" is null", " is not null", " like '%a%'", " like '%1%'")
	case n < 8:
		return "'alpha' like " + "text(" + a.value(t, 0) + ")"
	}
	path, last := a.path(t, visible)
	v := "1"
	if values := plainColumns[last].values; values != nil {
		v = literal(pick(a.dice, values))
	}
	return path + a.one(" = "+v, " != "+v, " < "+v, " >= "+v, " in ("+v+", null)", " not in ("+v+")", " between "+v+" and "+v)
}

// object joins the members that chance keeps: each follows the percentage for it.
func (a *asker) object(first string, optional ...any) string {
	for i := 0; i < len(optional); i += 3 {
		if percent, _ := optional[i].(int); a.chance(percent) {
			first += fmt.Sprintf(",%q:%s", optional[i+1], encode(optional[i+2]))
		}
	}
	return "{" + first + "}"
}

func (a *asker) read() call {
	t := a.table()
	typed, words := fmt.Sprintf(`"type":%q`, t.name), a.one("alpha", "gam", "ann", "hunter2", "12", "beta alpha")
	shown, _ := a.path(t, starred)
	switch n := a.IntN(100); {
	case n < 35:
		return call{"search_entities", a.object(typed, 70, "filter", a.condition(t, 2), 15, "query", words, 60, "props", []string{shown, a.value(t, 1) + " as v"},
			40, "sort", []string{a.value(t, 1) + a.one("", " desc")}, 40, "limit", a.IntN(4), 10, "skip", a.IntN(3), 10, "count", false)}
	case n < 55:
		return call{"aggregate_entities", a.object(typed, 50, "filter", a.condition(t, 1), 10, "query", words, 60, "group_by", []string{a.value(t, 1) + " as g"},
			80, "measures", []string{a.measure(t, 0) + " as m", "count(*) as n"}, 15, "having", "count(*) > 1", 15, "sort", []string{"count(*) desc"}, 15, "limit", 2)}
	case n < 70:
		return call{"get_entity", a.object(typed+`,"id":`+a.id(t), 30, "props", []string{shown, a.value(t, 1) + " as v"})}
	case n < 78:
		return call{"explain_access", a.object(a.one(typed, typed+`,"id":`+a.id(t), typed+`,"id":`+a.id(t), `"type":""`))}
	case n < 81:
		return call{"search_entities", a.object(`"query":`+encode(words), 50, "limit", 2)}
	case n < 86:
		return a.history()
	case n < 92:
		return callf("read_attachment", `{"id":%q}`, pick(a.dice, append([]string{fileID(101 + a.IntN(a.serial+1)), fileID(101)}, a.files...)))
	case n < 97:
		return callf("get_entity_type", `{"name":%q}`, t.name)
	case n < 99:
		return call{"list_entity_types", a.object(`"skip":0`, 70, "query", pick(a.dice, slices.Concat(plainNames, tableNames)))}
	}
	return call{"get_schema", "{}"}
}

func (a *asker) history() call {
	t := a.table()
	typed := fmt.Sprintf(`"type":%q`, t.name)
	return call{"get_history", a.object(a.one(`"type":""`, `"type":""`, typed, typed+`,"id":`+a.id(t)), 50, "limit", a.IntN(4), 40, "newest_first", true,
		10, "actor", a.one("ann", "boss"))}
}

func (a *asker) write() call {
	t := a.table()
	entity := fmt.Sprintf(`"type":%q,"id":%s`, t.name, a.id(t))
	if shares := a.w.shares; len(shares) > 0 && a.chance(60) {
		shared := pick(a.dice, shares)
		entity = fmt.Sprintf(`"type":%q,"id":%s`, shared.table, shared.id)
	}
	a.changes = slices.DeleteFunc(a.changes, func(n int) bool { return n < a.settled })
	switch n := a.IntN(20); {
	case n < 9:
		return call{"write_entities", a.object(`"changes":[`+a.change(t)+`]`, 30, "dry_run", true)}
	case n < 11:
		return call{"delete_entities", a.object(fmt.Sprintf(`"type":%q,"ids":[%s]`, t.name, a.id(t)), 40, "dry_run", true)}
	case n < 12:
		return call{"delete_entities", a.object(fmt.Sprintf(`"type":%q,"filter":%s`, t.name, encode(a.condition(t, 1))), 60, "dry_run", true, 50, "expect", 1)}
	case n < 15 && len(a.changes) > 0:
		return call{"undo_change", a.object(fmt.Sprintf(`"change_id":"<id %d>"`, a.changes[max(0, len(a.changes)-1-a.IntN(2))]), 30, "dry_run", true)}
	case n < 17:
		return callf("write_attachment", `{%s,"name":%q,%s}`, entity, a.one("a.txt", "f101.txt"), a.one(`"text":"hello"`, `"text":"hello"`, `"delete":true`))
	}
	return callf("share_entity", `{%s%s}`, entity, a.one("", `,"sharing":"`+a.one("private", "domain", "public")+`"`,
		fmt.Sprintf(`,"with":%q,"level":%q`, a.one("ann", "bob", "group:sales"), a.one("noaccess", "viewer", "expander", "editor", "owner", "none"))))
}

// change gives a new entity a key that no world has, since a key that is taken cannot be kept secret.
func (a *asker) change(t *table) string {
	values := row{}
	for range 1 + a.IntN(2) {
		c := a.column(t, starred)
		if _, known := plainColumns[c.name]; known || c.target+c.items != "" {
			values[c.name] = a.dice.value(a.w, c)
		}
		if c.name == "scan" && a.chance(70) {
			values[c.name] = plainColumns["scan"].values[0]
		}
	}
	typed := fmt.Sprintf(`"type":%q`, t.name)
	switch n := a.IntN(10); {
	case n < 3:
		values["id"] = t.id(a.fresh())
		return `{"op":"create",` + typed + `,"values":` + values.json() + `}`
	case n < 7:
		return `{"op":"update",` + typed + `,"id":` + a.id(t) + `,"values":` + values.json() + `}`
	case n < 8:
		return fmt.Sprintf(`{"op":"update",%s,"id":%s,"set":{%q:%s}}`, typed, a.id(t), a.one("name", "note"), encode(a.value(t, 1)))
	case n < 9:
		return a.object(`"op":"update",`+typed+`,"values":`+values.json(), 100, "filter", a.condition(t, 1), 70, "expect", 1+a.IntN(2))
	}
	key := a.column(t, visible).name
	if a.chance(50) {
		values["id"] = t.id(a.fresh())
		return fmt.Sprintf(`{"op":"upsert",%s,"key":[%q],"values":%s}`, typed, key, values.json())
	}
	return fmt.Sprintf(`{"op":"upsert",%s,"id":%s,"values":%s}`, typed, t.id(a.fresh()), values.json())
}
