package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"cellarer/host/database"
	"cellarer/host/identity"
	"cellarer/host/store"
)

// Adopted is a source that is being served.
type Adopted struct {
	*store.Database
	// Token is a new one of Administrator's, for reading. It is empty if the
	// source was attached before: a token that was deleted must stay so.
	Token string
}

// Adopt attaches, read-only and under names made from theirs, those sources
// that are not attached yet. If one fails, none is kept. Of nodes that start
// together, one attaches a source and the others find it.
func (h *Host) Adopt(ctx context.Context, sources []string) (adopted []Adopted, err error) {
	if len(sources) == 0 {
		return nil, nil
	}
	err = h.Catalog.Alone(ctx, func() error {
		adopted, err = h.adoptAll(ctx, sources)
		return err
	})
	return adopted, err
}

func (h *Host) adoptAll(ctx context.Context, sources []string) (adopted []Adopted, err error) {
	var attached []string
	defer func() {
		for _, name := range attached {
			if err != nil {
				err = errors.Join(err, h.Databases.Detach(context.WithoutCancel(ctx), identity.Operator, name))
			}
		}
	}()
	for _, source := range sources {
		record, isNew, err := h.adopt(ctx, source)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(adopted, func(a Adopted) bool { return a.Name == record.Name }) {
			continue
		}
		var token identity.NewToken
		if isNew {
			attached = append(attached, record.Name)
			if token, err = h.Identity.CreateToken(ctx, identity.Operator, record.Name, identity.Administrator, identity.ScopeRead); err != nil {
				return nil, err
			}
		}
		adopted = append(adopted, Adopted{record, token.Secret})
	}
	return adopted, nil
}

func (h *Host) adopt(ctx context.Context, source string) (_ *store.Database, isNew bool, _ error) {
	known, err := store.Databases(ctx, h.Catalog.DB)
	if err != nil {
		return nil, false, err
	}
	for _, record := range known {
		if !sameSource(store.Redact(record.Location), store.Redact(source)) {
			continue
		}
		if location, err := h.Vault.OpenLocation(record.Location); err != nil || sameSource(location, source) {
			return record, false, err
		}
	}
	name := freeName(database.NameFor(source), known)
	if err := h.Databases.Attach(ctx, identity.Operator, name, source, false); err != nil {
		return nil, false, err
	}
	record, err := store.FindDatabase(ctx, h.Catalog.DB, name)
	return record, true, err
}

// sameSource knows a file by whatever path it is reached.
func sameSource(a, b string) bool {
	if store.IsPostgres(a) || store.IsPostgres(b) {
		return a == b
	}
	fileA, errA := os.Stat(a)
	fileB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(fileA, fileB)
}

// freeName numbers a name that another source has. Taking it over would give
// that source's members the new one's data.
func freeName(wanted string, known []*store.Database) string {
	name := wanted
	for n := 2; slices.ContainsFunc(known, func(d *store.Database) bool { return strings.EqualFold(d.Name, name) }); n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name
}
