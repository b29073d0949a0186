package apps_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"cellarer/host/apps"
	"cellarer/host/gate"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

const schema = `
	CREATE TABLE team (id INTEGER PRIMARY KEY, name TEXT);
	CREATE TABLE person (id INTEGER PRIMARY KEY, name TEXT, salary INTEGER, team_id INTEGER REFERENCES team, boss_id INTEGER REFERENCES person);
	CREATE TABLE sanction (id INTEGER PRIMARY KEY, person_id INTEGER REFERENCES person, reason TEXT);
	INSERT INTO person VALUES (1, 'Eva', 10, NULL, NULL), (2, 'Jan', 20, NULL, 1);`

// Whatever is to be hidden from anna has "salary" or "sanction" in its name.
const design = `{"create": [
	{"kind": "app_group", "id": "$g", "set": {"name": "office", "label": {"en": "Office", "cs": "Kancelář"}}},
	{"kind": "app_group", "id": "$h", "set": {"name": "sanctions_group"}},
	{"kind": "app", "id": "$s", "set": {"name": "sanctions_app", "app_group": "$h"}},
	{"kind": "app", "id": "$a", "set": {"name": "staff", "app_group": "$g"}},
	{"kind": "category", "id": "$c", "set": {"name": "reports", "app": "$a"}},
	{"kind": "category", "id": "$d", "set": {"name": "salary_reports", "app": "$a"}},
	{"kind": "query", "id": "$q", "set": {"name": "named", "entity_type": "person", "filter": ":text is null or name = :text", "props": ["name", "salary"], "params": [{"name": "text", "type": "text"}]}},

	{"kind": "view_page", "id": "$p", "set": {"name": "overview", "app": "$a", "category": "$c"}},
	{"kind": "control", "set": {"view_page": "$p", "name": "by_name", "type": "filter", "param": "text"}},
	{"kind": "control", "set": {"view_page": "$p", "name": "by_salary", "type": "filter", "entity_type": "person", "property": "salary"}},
	{"kind": "control", "set": {"view_page": "$p", "name": "people", "type": "table", "query": "$q"}},
	{"kind": "control", "set": {"view_page": "$p", "name": "bosses", "type": "table", "entity_type": "person",
		"props": ["name as who", "boss_id.salary as pay", "exists(sanction) as bad"], "sort": ["pay desc", "who", "salary"]}},
	{"kind": "control", "set": {"view_page": "$p", "name": "heads", "type": "chart", "chart": "bar", "entity_type": "person", "group_by": ["team_id"], "measures": ["count(*) as n"], "sort": ["n desc", "max(salary)"]}},
	{"kind": "control", "id": "$sec", "set": {"view_page": "$p", "name": "salary_section", "type": "section"}},
	{"kind": "control", "set": {"view_page": "$p", "parent": "$sec", "name": "salary_note", "type": "text", "text": "On salary"}},
	{"kind": "control", "set": {"view_page": "$p", "parent": "$sec", "name": "salary_sum", "type": "figure", "entity_type": "person", "measures": ["sum(salary)"]}},
	{"kind": "view_page", "id": "$r", "set": {"name": "high_salary", "app": "$a", "category": "$d"}},
	{"kind": "control", "set": {"view_page": "$r", "name": "salary_text", "type": "text", "text": "Who has a high salary"}},
	{"kind": "control", "set": {"view_page": "$r", "name": "salary_table", "type": "table", "entity_type": "person", "filter": "salary > 15"}},

	{"kind": "form", "id": "$f", "set": {"name": "file", "entity_type": "person", "position": 1}},
	{"kind": "control", "set": {"form": "$f", "name": "name_field", "type": "field", "property": "name"}},
	{"kind": "control", "id": "$t", "set": {"form": "$f", "name": "salary_tab", "type": "tab", "label": "Salary"}},
	{"kind": "control", "set": {"form": "$f", "parent": "$t", "name": "salary_field", "type": "field", "property": "salary"}},
	{"kind": "control", "set": {"form": "$f", "name": "sanction_grid", "type": "grid", "entity_type": "sanction"}},
	{"kind": "control", "set": {"form": "$f", "name": "salary_button", "type": "button", "tool": "search_entities", "arguments": {"type": "person", "limit": "$entity.salary"}}},
	{"kind": "form", "set": {"name": "plain", "entity_type": "person", "position": 2, "app": "$a"}},
	{"kind": "form", "set": {"name": "sanction_form", "entity_type": "sanction"}}],
 "update": [{"kind": "entity_type", "id": "person", "set": {"app": "$a"}}, {"kind": "entity_type", "id": "sanction", "set": {"app": "$s"}}]}`

type office struct {
	*hosttest.Host

	t *testing.T
}

func newOffice(t *testing.T, engine storetest.Engine) office {
	t.Helper()
	h := hosttest.New(t)
	h.Attach("hr", engine.New(t, schema), true)
	h.AddMember(identity.Member{Database: "hr", Name: "anna"})
	h.Client("hr", identity.Administrator).Call("write_model", design)
	h.Grant("hr", rights.Grant{Type: "person", To: "anna", Can: rights.Read, Hide: []string{"salary"}})
	h.Grant("hr", rights.Grant{Type: "team", To: "anna", Can: rights.Read})
	return office{h, t}
}

func (o office) try(user, operation, args string, reach ...string) (string, error) {
	caller, err := o.Identity.Caller(o.t.Context(), "hr", user)
	o.Check(err)
	caller.Scopes = identity.ScopeRead | identity.ScopeWrite
	if reach == nil {
		reach = []string{abi.AllTypes}
	}
	answer, err := o.Gate.Do(o.t.Context(), &gate.Call{Caller: caller, Capabilities: abi.Capabilities{abi.DataRead: reach}}, operation, []byte(args))
	return string(answer), err
}

// ask fails the test if anna is told of anything hidden.
func ask[Result any](o office, user, operation, args string) (result Result) {
	o.t.Helper()
	answer, err := o.try(user, operation, args)
	o.Check(err)
	if lower := strings.ToLower(answer); user == "anna" && (strings.Contains(lower, "salary") || strings.Contains(lower, "sanction")) {
		o.t.Errorf("%s %s tells anna %s", operation, args, answer)
	}
	o.Check(json.Unmarshal([]byte(answer), &result))
	return result
}

func outlineOf(entries []*apps.Entry) string {
	var parts []string
	for _, e := range entries {
		if parts = append(parts, e.Label); e.Entries != nil {
			parts[len(parts)-1] += "(" + outlineOf(e.Entries) + ")"
		}
	}
	return strings.Join(parts, ", ")
}

func controlsOf(screen apps.Screen) string {
	var parts []string
	for c := range apps.All(screen.Controls) {
		name := c.Name
		if c.Default {
			name = c.Label + c.Property
		}
		if parts = append(parts, name); c.Props != nil || c.Sort != nil {
			parts[len(parts)-1] += fmt.Sprint(c.Props, c.Sort)
		}
	}
	return strings.Join(parts, ", ")
}

func TestEachCallerSeesOnlyTheirPartOfTheDesign(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		o := newOffice(t, engine)
		const admin = identity.Administrator
		for _, c := range []struct{ got, want string }{
			{outlineOf(ask[apps.Navigation](o, admin, "get_navigation", `{}`).Entries),
				"Office(Staff(Person, Plain, Reports(Overview), Salary reports(High salary))), Sanctions group(Sanctions app(Sanction)), Team"},
			{outlineOf(ask[apps.Navigation](o, "anna", "get_navigation", `{"language": "cs"}`).Entries), "Kancelář(Staff(Person, Reports(Overview))), Team"},
			{controlsOf(ask[apps.Screen](o, "anna", "get_view_page", `{"name": "overview"}`)), "by_name, people[name] [], bosses[name as who] [who], heads[] [n desc]"},
			{controlsOf(ask[apps.Screen](o, admin, "get_form", `{"type": "person"}`)), "name_field, salary_tab, salary_field, sanction_grid, salary_button"},
			{controlsOf(ask[apps.Screen](o, "anna", "get_form", `{"type": "person"}`)), "name_field"},
			{controlsOf(ask[apps.Screen](o, "anna", "get_form", `{"name": "plain"}`)), "name, team_id, boss_id, Person (Boss)boss_id"},
		} {
			if c.got != c.want {
				t.Errorf("got  %s\nwant %s", c.got, c.want)
			}
		}
	})
}

func TestWhatIsHiddenIsAnsweredAsWhatDoesNotExist(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	for _, c := range []struct{ operation, args, hidden string }{
		{"get_view_page", `{"name": "%s"}`, "high_salary"}, {"get_form", `{"name": "%s"}`, "sanction_form"}, {"get_form", `{"type": "%s"}`, "sanction"},
		{"get_app_type", `{"name": "%s"}`, "sanction"}, {"inspect_entity", `{"type": "person", "id": 1, "whole": ["%s"]}`, "salary"},
	} {
		_, hidden := o.try("anna", c.operation, fmt.Sprintf(c.args, c.hidden))
		_, missing := o.try("anna", c.operation, fmt.Sprintf(c.args, "xyzzy"))
		if hidden == nil || missing == nil || strings.ReplaceAll(hidden.Error(), c.hidden, "xyzzy") != missing.Error() {
			t.Errorf("%s: %v, but %v", c.operation, hidden, missing)
		}
	}
}

func TestAPluginsCapabilitiesNarrowEvenAnAdminsSight(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	for operation, args := range map[string]string{"get_navigation": `{}`, "get_view_page": `{"name": "overview"}`, "get_form": `{"name": "file"}`} {
		if answer, err := o.try(identity.Administrator, operation, args, "person"); err != nil || strings.Contains(answer, "sanction") {
			t.Errorf("%s: %s, %v", operation, answer, err)
		}
	}
}

func TestAnInspectionFollowsTheRulesRowByRow(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		o := newOffice(t, engine)
		o.AddMember(identity.Member{Database: "hr", Name: "bob"})
		o.Grant("hr", rights.Grant{Type: "person", To: "bob", Can: rights.Read | rights.Update, ReadOnly: []string{"id", "salary", "team_id", "boss_id"}})
		o.Grant("hr", rights.Grant{Type: "person", To: "signed_in", Can: rights.Update | rights.Delete, Where: "boss_id = 1", ReadOnly: []string{"id", "team_id", "boss_id"}})
		for id, want := range map[int]string{1: "false [name]", 2: "true [name salary]"} {
			got := ask[apps.Inspection](o, "bob", "inspect_entity", fmt.Sprintf(`{"type": "person", "id": %d}`, id))
			if fmt.Sprint(got.CanDelete, got.Updatable) != want || !got.CanUpdate || got.CanShare {
				t.Errorf("person %d: %+v, want %s", id, got, want)
			}
		}
	})
}
