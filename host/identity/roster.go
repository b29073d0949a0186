package identity

import (
	"context"
	"maps"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/uptrace/bun"

	"cellarer/host/store"
)

// rosters holds the databases at one version of the catalog. Each one's members
// are read when it is first asked for.
type rosters map[string]*lazyRoster

type lazyRoster struct {
	database *store.Database
	loaded   store.Cached[*roster]
}

// roster is all that admission needs to know of one database, so that a
// request, with a good token or a bad one, reads only the catalog's version.
type roster struct {
	database *store.Database
	networks Networks
	members  []Member
	// byKey includes Administrator.
	byKey  map[string]*Member
	byHash map[string]*tokenRow
	// accesses holds the access tokens that have been seen, by hash.
	accesses *lru.Cache[string, *access]
	// subjects maps each tie that has been seen to its subject.
	subjects sync.Map
	// seated maps a member's name to the time.Time until which their seat need
	// not be looked at again.
	seated sync.Map
}

// roster returns nil for a database that does not exist. No name stands for the
// only database, where there is exactly one.
func (d *Directory) roster(ctx context.Context, database string) (_ *roster, version int64, err error) {
	if version, err = d.catalog.Version(ctx); err != nil {
		return nil, 0, err
	}
	all, err := d.rosters.At(ctx, version, d.loadRosters)
	if err != nil {
		return nil, 0, err
	}
	if database == "" && len(all) == 1 {
		database = slices.Collect(maps.Keys(all))[0]
	}
	lazy := all[database]
	if lazy == nil {
		return nil, version, nil
	}
	r, err := lazy.loaded.At(ctx, 0, func(ctx context.Context) (*roster, error) {
		return loadRoster(ctx, d.catalog.DB, lazy.database)
	})
	return r, version, err
}

// knownRoster is roster for those who may be told which databases exist.
func (d *Directory) knownRoster(ctx context.Context, database string) (*roster, int64, error) {
	for {
		r, version, err := d.roster(ctx, database)
		if err != nil || r != nil {
			return r, version, err
		}
		// No error means that it has been attached this very moment.
		if _, err := store.FindDatabase(ctx, d.catalog.DB, database); err != nil {
			return nil, 0, err
		}
	}
}

func (d *Directory) loadRosters(ctx context.Context) (rosters, error) {
	databases, err := store.Databases(ctx, d.catalog.DB)
	all := make(rosters, len(databases))
	for _, database := range databases {
		all[database.Name] = &lazyRoster{database: database}
	}
	return all, err
}

func loadRoster(ctx context.Context, db bun.IDB, database *store.Database) (*roster, error) {
	networks, err := ParseNetworks(database.AllowedIPs)
	if err != nil {
		return nil, err
	}
	var members []memberRow
	if err := selectNamed(db, &members, database.Name).Scan(ctx); err != nil {
		return nil, err
	}
	var tokens []*tokenRow
	if err := selectNamed(db, &tokens, database.Name).Scan(ctx); err != nil {
		return nil, err
	}
	providerGroups, err := loadProviderGroups(ctx, db, database.Name)
	if err != nil {
		return nil, err
	}
	administrator := &Member{Database: database.Name, Name: Administrator, Admin: true, Groups: []string{}, Attrs: map[string]string{}}
	r := &roster{
		database: database, networks: networks, members: make([]Member, len(members)),
		byKey: map[string]*Member{accountKey(Administrator): administrator}, byHash: make(map[string]*tokenRow, len(tokens)),
	}
	r.accesses, _ = lru.New[string, *access](maxTracked) // fails only for a size below one
	for i, row := range members {
		r.members[i] = row.member()
		r.members[i].ProviderGroups = providerGroups[row.Account]
		r.byKey[row.Account] = &r.members[i]
	}
	for _, token := range tokens {
		if r.byKey[token.Account] != nil {
			r.byHash[token.Hash] = token
		}
	}
	return r, nil
}

// find returns nil for one who is no member, and in the nil roster.
func (r *roster) find(user string) *Member {
	if r == nil {
		return nil
	}
	return r.byKey[accountKey(user)]
}

func (r *roster) allowsMCP(caller *Caller) bool {
	allowList := r.database.MCPAllow
	return len(allowList) == 0 || caller.User == Administrator || slices.ContainsFunc(allowList, caller.Is)
}

func (r *roster) member(user string) (*Member, error) {
	if member := r.find(user); member != nil {
		return member, nil
	}
	return nil, noMember(r.database.Name, user, r.members)
}
