//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cellarer/host/audit"
	"cellarer/host/collections"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/store/storetest"
	"cellarer/host/web/webtest"
)

const clinicPassword = "a long enough password"

// clinic is a server in which everything grows with one size. At size 1 it has
// 50 tables that refer to 2,000 patients, 20,000 visits, a survey of 50 columns,
// 100 members with tokens, 20 groups with 100 grants, 200 shares, 5 apps,
// 5 plugins, 10,000 entries each of history and audit, and 100 documents.
type clinic struct {
	*hosttest.Host
	size    int
	scratch string
	// The clients, and the browsers, of an admin and of a member of a tenth of the groups.
	admin, member   *hosttest.Client
	operator, staff *webtest.Visitor
	token           string
	attachment      string
}

// each joins the texts that a format gives for the numbers below n.
func each(n int, separator, format string) string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
	}
	return strings.Join(texts, separator)
}

func newClinic(b *testing.B, size int) *clinic {
	c := &clinic{Host: hosttest.New(b), size: size, scratch: b.TempDir()}
	c.Check(os.Symlink(c.ModuleCache, filepath.Join(c.Home, "cache"))) // the commands need not compile the modules again
	for _, add := range []func(*testing.B){c.addTables, c.addMembers, c.addModel, c.addPlugins, c.addHistory, c.addDocuments} {
		add(b)
	}
	c.token = c.Token("clinic", "nurse", identity.ScopeRead|identity.ScopeWrite|identity.ScopeAPI)
	c.member, c.operator, c.staff = c.Connect("clinic", c.token), webtest.Visit(b, c.Host, identity.Administrator), webtest.Visit(b, c.Host, "nurse")
	return c
}

func (c *clinic) addTables(b *testing.B) {
	numbers := func(n int) string {
		return fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) ", n)
	}
	patients := 2000 * c.size
	c.Attach("clinic", storetest.SQLite.New(b, `BEGIN;
		CREATE TABLE ward (id INTEGER PRIMARY KEY, name TEXT);
		CREATE TABLE patient (id INTEGER PRIMARY KEY, name TEXT, ward_id INTEGER REFERENCES ward, born DATE);
		CREATE TABLE visit (id INTEGER PRIMARY KEY, patient_id INTEGER REFERENCES patient, at DATETIME, kind TEXT, fee DECIMAL(8, 2), finding TEXT);
		CREATE TABLE survey (id INTEGER PRIMARY KEY, `+each(50*c.size, ", ", "answer_# TEXT DEFAULT 'answer #'")+`);
		CREATE INDEX visit_patient ON visit (patient_id);`+
		each(50*c.size, "", "CREATE TABLE register_# (id INTEGER PRIMARY KEY, patient_id INTEGER REFERENCES patient, name TEXT, due DATE, amount DECIMAL(8, 2), "+
			"done BOOLEAN, note TEXT); INSERT INTO register_# (patient_id, name) VALUES (1, 'entry #');")+
		numbers(20)+"INSERT INTO ward SELECT i, 'Ward ' || i FROM n;"+
		numbers(patients)+"INSERT INTO patient SELECT i, 'Patient ' || hex(i * 7919), 1 + i % 20, date('1940-01-01', i || ' days') FROM n;"+
		numbers(10*patients)+fmt.Sprintf("INSERT INTO visit SELECT i, 1 + i * 7919 %% %d, datetime('2020-01-01', (i * 7919 %% 50000) || ' hours'), ", patients)+
		"'kind ' || (i % 6), i % 9973 / 100.0, 'finding ' || hex(i) FROM n;"+
		numbers(100)+"INSERT INTO survey (id) SELECT i FROM n; COMMIT"), true)
}

func (c *clinic) addMembers(b *testing.B) {
	groups := strings.Fields(each(20*c.size, " ", "team_#"))
	for i := range 100 * c.size {
		name := fmt.Sprint("member_", i)
		c.AddMember(identity.Member{Database: "clinic", Name: name, Groups: groups[i%len(groups):][:1]})
		c.Token("clinic", name, identity.ScopeRead)
	}
	nurse := identity.Member{Database: "clinic", Name: "nurse", Groups: groups[:2*c.size], Attrs: map[string]string{"ward": "2"}}
	c.Check(c.Identity.AddMember(b.Context(), identity.Operator, nurse, new(clinicPassword)))
	c.AddMember(identity.Member{Database: "clinic", Name: "head", Admin: true})
	c.admin = c.Client("clinic", "head")
}

func (c *clinic) addModel(b *testing.B) {
	c.Check(c.Scripts.Warm(b.Context()))
	const control = `{"kind":"control","set":{"view_page":"$page#","entity_type":"visit",`
	c.admin.Call("write_model", `{"create":[`+each(5*c.size, ",", `{"kind":"app","id":"$app#","set":{"name":"app_#"}},
		{"kind":"query","set":{"name":"query_#","app":"$app#","entity_type":"visit","params":[{"name":"p","type":"integer"}],"filter":"patient_id = :p"}},
		{"kind":"form","set":{"name":"form_#","app":"$app#","entity_type":"register_#"}},
		{"kind":"script","set":{"entity_type":"register_#","event":"before_save","source":"if (entity.amount < 0) throw new Error('negative')"}},
		{"kind":"view_page","id":"$page#","set":{"name":"page_#","app":"$app#"}},`+
		control+`"type":"figure","measures":["sum(fee)"]}},`+
		control+`"type":"chart","group_by":["month(at)"]}},`+
		control+`"type":"pivot","group_by":["patient_id.ward_id","kind"]}},`+
		control+`"type":"board","property":"kind"}},`+
		control+`"type":"calendar","property":"at"}},`+
		control+`"type":"table","sort":["fee desc"]}}`)+","+
		each(20*c.size, ",", `{"kind":"rights_group","set":{"name":"role_#","to":["group:team_#"],"grants":[
			{"type":"patient","can":["read","update"],"where":"ward_id = $user.ward or id = #"},
			{"type":"visit","can":["read"],"where":"patient_id.ward_id = $user.ward"},
			{"type":"ward","can":["read"]},{"type":"survey","can":["read"],"hide":["answer_#"]},{"type":"register_#","can":["read","update"]}]}}`)+"]}")
}

func (c *clinic) addPlugins(*testing.B) {
	for i := range 5 * c.size {
		c.Install("clinic", fmt.Sprintf("plugin-%d.js", i), fmt.Appendf(nil, `
			cellarer.plugin({name: "plugin-%[1]d", version: "1.0.0", capabilities: {"data:read": ["patient"]}});
			cellarer.tool({name: "tool_%[1]d", description: "Reads a patient.", read_only: true}, () => cellarer.call("get_entity", {type: "patient", id: "1"}));`, i))
	}
}

func (c *clinic) addHistory(b *testing.B) {
	for i := range 10 * c.size {
		c.admin.Call("write_entities", fmt.Sprintf(
			`{"changes":[{"op":"update","type":"visit","filter":"id between %d and %d","expect":1000,"set":{"fee":"fee + 1"}}]}`, 1000*i+1, 1000*i+1000))
	}
	for i := range 200 * c.size {
		c.admin.Call("share_entity", fmt.Sprintf(`{"type":"patient","id":"%d","with":"group:team_%d","level":"viewer"}`, 1+i*7, i%7))
	}
	for i := range 6 * c.size {
		c.admin.Call("write_attachment", fmt.Sprintf(`{"type":"patient","id":"1","name":"%d.txt","text":%q}`, i, strings.Repeat("text ", 2000*c.size)))
	}
	_, rest, _ := strings.Cut(c.admin.Call("get_entity", `{"type":"patient","id":"1"}`), `"id":"`)
	c.attachment, _, _ = strings.Cut(rest, `"`)
	events := make([]audit.Event, 1000)
	for batch := range 10 * c.size {
		for i := range events {
			events[i] = audit.Change(time.Now(), audit.Actor{User: fmt.Sprint("member_", batch)}, "clinic", "grant", word(i))
		}
		c.Check(audit.Write(b.Context(), c.Catalog.DB, events...))
	}
}

func (c *clinic) addDocuments(b *testing.B) {
	folder, frequency := b.TempDir(), rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.01, 1, vocabulary-1)
	for i := range 100 * c.size {
		text := fmt.Appendf(nil, "# Guide %d\n", i)
		for n := range 600 {
			if n%150 == 0 {
				text = fmt.Appendf(text, "\n\n## Part %d\n\n", n/150)
			}
			text = append(text, word(int(frequency.Uint64()))+" "...)
		}
		c.Check(os.WriteFile(filepath.Join(folder, fmt.Sprintf("guide-%d.md", i)), text, 0o600))
	}
	_, err := c.Collections.Add(b.Context(), identity.Operator, collections.Collection{Name: "guides", Folder: folder, Audience: collections.Members})
	c.Check(err)
}
