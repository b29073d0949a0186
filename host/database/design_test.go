package database

import (
	"testing"
	"time"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/host/vault"
)

func TestASourceFromBeforeDesignsKeepsItsPolicyAndTakesOne(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		ctx, location := t.Context(), engine.New(t)
		source, err := store.Open(ctx, location, true)
		check(err)
		check(store.Migrate(ctx, source.Bun(), "policy", policySteps[0]))
		check(store.Migrate(ctx, source.Bun(), "state", createState))
		check(source.Close())
		storetest.Exec(t, location, `UPDATE _cellarer_policy SET version = 7, policy = '{"without_history":["log"]}'`)

		catalog := engine.Catalog(t)
		secrets, err := vault.Open(ctx, catalog, vault.Key{Home: t.TempDir()})
		check(err)
		set, err := Open(ctx, catalog, secrets, t.TempDir(), time.Now)
		check(err)
		defer func() { check(set.Close()) }()
		d := set.database(&store.Database{Name: "old", Location: location, Writable: true})
		before, err := d.Now(ctx)
		check(err)
		check(d.Remodel(ctx, func(r *Remodelling) error {
			r.Design.Put(&model.App{Element: model.Element{Name: "crm"}})
			return nil
		}))
		if before.Source.Query(ctx, before.Guard()...) == nil {
			t.Error("the guard lets a snapshot with the old design pass")
		}
		after, err := d.Now(ctx)
		check(err)
		if len(after.Model.Design.Apps) != 1 || len(after.Policy.WithoutHistory) != 1 {
			t.Errorf("the design is %+v, and the policy %+v", after.Model.Design, after.Policy)
		}
	})
}
