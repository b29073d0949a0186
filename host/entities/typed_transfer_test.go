package entities_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"cellarer/host/entities"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/host/transfer"
	"cellarer/sdk/abi"
)

func (d *desk) agent(user string) entities.Agent {
	version, err := d.Catalog.Version(d.tb.Context())
	d.Check(err)
	caller := &identity.Caller{Database: "db", User: user, Admin: user == "ann", Scopes: identity.ScopeRead | identity.ScopeWrite, CatalogVersion: version}
	return entities.Agent{Caller: caller, Tool: "transfer", Reach: rights.FullReach}
}

func TestEveryTypeSurvivesExportAndImport(t *testing.T) {
	inStudio(t, func(t *testing.T, from *desk) {
		from.play(updating("job", 2, `{"after":[]}`), updating("job", 1, `{"after":[2]}`)) // which an import meets before its entity
		anyID := regexp.MustCompile(`"id":"[^"]+"`)
		for _, extension := range []string{".csv", ".xlsx"} {
			storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
				to := newDesk(t, engine)
				to.play(studioModel)
				names := []string{"tag", "client", "job", "hour"}
				for _, name := range names {
					path := filepath.Join(t.TempDir(), name+extension)
					_, err := transfer.ExportFile(t.Context(), from.Entities, from.agent("ann"), path, transfer.ExportOptions{Search: abi.Search{Type: name}})
					to.Check(err)
					for range 2 { // the second finds the entities of the first
						_, err = transfer.Import(t.Context(), to.Entities, to.agent("ann"), path, transfer.Options{})
						to.Check(err)
					}
				}
				for _, name := range names {
					all := `{"type":"` + name + `"}`
					if got, want := to.as("ann").Call("search_entities", all), from.as("ann").Call("search_entities", all); anyID.ReplaceAllString(got, "") != anyID.ReplaceAllString(want, "") {
						t.Errorf("%s%s:\n got %s\nwant %s", name, extension, got, want)
					}
				}
				file := fileID.FindStringSubmatch(to.as("ann").Call("get_entity", `{"type":"job","id":1}`))[1]
				to.play(deskStep{tool: "read_attachment", args: `{"id":"` + file + `"}`}.gives("four legs"), making("job", "{}"), getting("job", 3).gives(`"J-003"`))
			})
		}
	})
}

func TestAnImportUnderstandsLabels(t *testing.T) {
	inStudio(t, func(t *testing.T, d *desk) {
		path := filepath.Join(t.TempDir(), "job.csv")
		d.Check(os.WriteFile(path, []byte("Název,stage,number,price\nLamp,otevřená,J-777,5\n"), 0o600))
		d.Grant("db", rights.Grant{Type: "job", To: "bob", Can: rights.AllActions})
		result, err := transfer.Import(t.Context(), d.Entities, d.agent("bob"), path, transfer.Options{})
		if d.Check(err); len(result.Notes) != 3 {
			t.Errorf("the notes should tell of the counter, the formula and the key: %q", result.Notes)
		}
		d.play(getting("job", 3).gives(`"number":"J-003","name":{"en":"Lamp"},"brief":null,"stage":"open"`))
	})
}
