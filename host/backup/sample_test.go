package backup_test

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"cellarer/host"
	"cellarer/host/backup"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/outbound"
	"cellarer/host/registry"
	"cellarer/host/rights"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
)

const (
	password = "correct horse battery staple"
	secret   = "sample-secret-value"

	samplePlugin = `cellarer.plugin({name: "notes", version: "1.0.0", capabilities: {kv: [], http: ["api.example.com"], secrets: ["api_key"]}});
cellarer.tool({name: "remember", description: "Stores a note.", input: {type: "object", properties: {note: {type: "string"}}}},
  (args) => { cellarer.kv.set("note", args.note); return {}; });
cellarer.tool({name: "recall", description: "Gives the note.", read_only: true}, () => ({note: cellarer.kv.get("note")}));`

	sampleModel = `{"create": [
		{"kind": "app", "set": {"name": "works", "label": {"en": "Works", "cs": "Dílna"}}},
		{"kind": "entity_type", "set": {"name": "tag"}},
		{"kind": "property", "set": {"entity_type": "tag", "name": "name", "type": "text", "required": true}},
		{"kind": "entity_type", "set": {"name": "job", "app": "works"}},
		{"kind": "property", "set": {"entity_type": "job", "name": "number", "type": "counter", "format": "J-{0000}"}},
		{"kind": "property", "set": {"entity_type": "job", "name": "name", "type": "text", "multilingual": true}},
		{"kind": "property", "set": {"entity_type": "job", "name": "notes", "type": "richtext"}},
		{"kind": "property", "set": {"entity_type": "job", "name": "pieces", "type": "integer"}},
		{"kind": "property", "set": {"entity_type": "job", "name": "rate", "type": "decimal", "scale": 2}},
		{"kind": "property", "set": {"entity_type": "job", "name": "weight", "type": "float"}},
		{"kind": "property", "set": {"entity_type": "job", "name": "urgent", "type": "boolean"}},
		{"kind": "property", "set": {"entity_type": "job", "name": "days", "type": "date", "list": true}},
		{"kind": "property", "set": {"entity_type": "job", "name": "begun", "type": "datetime"}},
		{"kind": "property", "set": {"entity_type": "job", "name": "stage", "type": "choice", "default": "open", "choices": ["open", "done"]}},
		{"kind": "property", "set": {"entity_type": "job", "name": "wood", "type": "reference", "references": "tag"}},
		{"kind": "property", "set": {"entity_type": "job", "name": "tags", "type": "reference", "references": "tag", "list": true}},
		{"kind": "property", "set": {"entity_type": "job", "name": "plan", "type": "file"}},
		{"kind": "property", "set": {"entity_type": "job", "name": "extra", "type": "json"}},
		{"kind": "property", "set": {"entity_type": "job", "name": "price", "type": "formula", "formula": "pieces * rate", "scale": 2}},
		{"kind": "index", "set": {"entity_type": "tag", "properties": ["name"], "text": true}},
		{"kind": "query", "set": {"name": "urgent_jobs", "entity_type": "job", "filter": "urgent"}},
		{"kind": "script", "set": {"entity_type": "job", "event": "before_save", "source": "if (entity.pieces < 0) throw new Error('too few')"}}]}`

	sampleData = `{"changes": [
		{"op": "create", "type": "tag", "id": "$oak", "values": {"name": "oak"}},
		{"op": "create", "type": "tag", "values": {"name": "bílý jasan"}},
		{"op": "create", "type": "job", "values": {"name": {"en": "Chair", "cs": "Židle"}, "notes": "<p>Oiled</p>", "pieces": 4, "rate": 10.25,
			"weight": 0.125, "urgent": true, "days": ["2026-03-02"], "begun": "2026-03-01T09:30:00", "wood": "$oak", "tags": ["$oak"],
			"plan": {"name": "plan.txt", "text": "Four legs"}, "extra": {"legs": 4}}},
		{"op": "create", "type": "job", "values": {"name": "Table", "urgent": false}}]}`
)

func start(t *testing.T, opts host.Options) *hosttest.Host {
	t.Helper()
	if opts.Now == nil {
		opts.Now = func() time.Time { return time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC) }
	}
	return hosttest.Start(t, opts, server.HTTPOptions{})
}

// startOn starts a host whose catalog is in an engine.
func startOn(t *testing.T, engine storetest.Engine, opts host.Options) *hosttest.Host {
	t.Helper()
	if engine == storetest.Postgres {
		opts.CatalogURL = engine.New(t)
	}
	return start(t, opts)
}

// furnish gives the empty database `works` every kind of state, and returns the token of its member Jane.
func furnish(t *testing.T, h *hosttest.Host) string {
	t.Helper()
	chosen := password
	jane := identity.Member{Database: "works", Name: "Jane", Groups: []string{"shop"}, Attrs: map[string]string{"bench": "it's ?0"}}
	h.Check(h.Identity.AddMember(t.Context(), identity.Operator, jane, &chosen))
	h.Configure("works", "seats=7", "mcp_allow=group:shop,group:admins")
	h.Install("works", "notes.js", []byte(samplePlugin))
	_, err := h.Registry.SetSecret(t.Context(), identity.Operator, registry.Target{Plugin: "notes", Database: "works"}, outbound.Secret{Name: "api_key", Value: secret})
	h.Check(err)
	admin := h.Client("works", identity.Administrator)
	admin.Call("write_model", sampleModel)
	admin.Call("write_entities", sampleData)
	admin.Call("write_attachment", `{"type": "job", "id": 1, "name": "offer.txt", "text": "Forty-one"}`)
	admin.Call("share_entity", `{"type": "tag", "id": 2, "with": "Jane", "level": "viewer"}`)
	admin.Call("remember", `{"note": "sand it"}`)
	h.Grant("works", rights.Grant{Type: "job", To: "group:shop", Can: rights.Read, Where: "urgent", Hide: []string{"rate"}})
	return h.Token("works", "Jane", identity.ScopeRead)
}

func wantIn(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("want %s in %s", want, got)
		}
	}
}

func wantError(t *testing.T, err error, wanted ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("want an error with %q", wanted)
	}
	wantIn(t, err.Error(), wanted...)
}

// checkSample finds in a database all that furnish made, and goes on working in it.
func checkSample(t *testing.T, h *hosttest.Host, database, janesToken string) {
	t.Helper()
	admin, jane := h.Client(database, identity.Administrator), h.Connect(database, janesToken)
	job := admin.Call("get_entity", `{"type": "job", "id": 1}`)
	wantIn(t, job, `"number":"J-0001"`, `"cs":"Židle"`, `Oiled`, `"pieces":4`, `"rate":10.25`, `"weight":0.125`, `"urgent":true`, `"days":["2026-03-02"]`,
		`"begun":"2026-03-01T09:30:00`, `"stage":"open"`, `"wood":1`, `"tags":[1]`, `"plan.txt"`, `"extra":{"legs":4}`, `"price":41`, `"offer.txt"`)
	_, attachments, _ := strings.Cut(job, `"attachments"`)
	_, id, _ := strings.Cut(attachments, `"id":`)
	id, _, _ = strings.Cut(id, ",")
	if _, err := admin.Try("read_attachment", `{"id": `+id+`}`); err != nil {
		t.Errorf("reading the attachment: %v", err)
	}
	wantIn(t, admin.Call("search_entities", `{"type": "tag"}`), `"count":2`)
	wantIn(t, admin.Call("search_entities", `{"type": "tag", "query": "bily"}`), `"count":1`)
	wantIn(t, admin.Call("get_history", `{"type": "job", "id": 2}`), `"op":"create"`, "Table")
	wantIn(t, admin.Call("get_model", `{"app": "works"}`), "Dílna", "urgent_jobs")
	wantIn(t, admin.Call("recall", ""), "sand it")
	wantError(t, admin.Fail("write_entities", `{"changes": [{"op": "create", "type": "job", "values": {"pieces": -1}}]}`), "too few")
	admin.Call("write_entities", `{"changes": [{"op": "create", "type": "job", "values": {"name": "Stool"}}]}`)
	wantIn(t, admin.Call("search_entities", `{"type": "job", "filter": "name = 'Stool'"}`), `"J-0003"`)

	jobs := jane.Call("search_entities", `{"type": "job"}`)
	if wantIn(t, jobs, `"count":1`, "Chair"); strings.Contains(jobs, "10.25") {
		t.Errorf("Jane sees the hidden rate: %s", jobs)
	}
	wantIn(t, jane.Call("search_entities", `{"type": "tag"}`), `"count":1`, "jasan")

	members, err := h.Identity.Members(t.Context(), database)
	if h.Check(err); len(members) != 1 || members[0].Attrs["bench"] != "it's ?0" {
		t.Errorf("members: %+v", members)
	}
	if d := record(t, h, database); d.Seats != 7 || len(d.MCPAllow) != 2 {
		t.Errorf("settings: %+v", d)
	}
	version, err := h.Catalog.Version(t.Context())
	h.Check(err)
	secrets, err := h.Vault.Secrets(t.Context(), version, "notes", database)
	if h.Check(err); len(secrets) != 1 || secrets[0].Value != secret {
		t.Errorf("secrets: %+v", secrets)
	}
}

func signsIn(t *testing.T, h *hosttest.Host) bool {
	t.Helper()
	_, err := h.Admission.SignIn(t.Context(), "Jane", password, identity.Visitor{Address: netip.MustParseAddr("127.0.0.1")})
	return err == nil
}

func create(t *testing.T, h *hosttest.Host, database string) string {
	t.Helper()
	path := t.TempDir() + "/a.backup"
	_, err := backup.Create(t.Context(), h.Host, path, backup.Options{Database: database})
	h.Check(err)
	return path
}

func restore(t *testing.T, h *hosttest.Host, path string, opts backup.RestoreOptions) *backup.Restored {
	t.Helper()
	restored, err := backup.Restore(t.Context(), h.Host, path, opts)
	h.Check(err)
	return restored
}

func refuse(t *testing.T, h *hosttest.Host, path string, opts backup.RestoreOptions, wanted ...string) {
	t.Helper()
	_, err := backup.Restore(t.Context(), h.Host, path, opts)
	wantError(t, err, wanted...)
}
