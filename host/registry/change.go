package registry

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/kv"
	"cellarer/host/vault"
	"cellarer/sdk/abi"
)

// keepUnused is how long a file outlasts its last install, for the calls that
// began before and have yet to load it.
const keepUnused = time.Hour

// change describes a change for the audit log.
type change struct {
	by             audit.Actor
	target         Target
	action, detail string
}

// change runs apply on the latest state, which it may alter, in a transaction
// that raises the catalog's version.
func (r *Registry) change(ctx context.Context, c change, apply func(context.Context, bun.Tx, *state) error) error {
	builtin, err := r.builtinRelease(ctx)
	if err != nil {
		return err
	}
	return r.opts.Catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		s, err := readState(ctx, tx, builtin, r.latest.Load().releases)
		if err != nil {
			return err
		}
		if err := apply(ctx, tx, s); err != nil {
			return err
		}
		now := r.opts.Now()
		if err := s.sweep(ctx, tx, now); err != nil {
			return err
		}
		return audit.Write(ctx, tx, audit.Change(now, c.by, c.target.Database, c.action, strings.TrimSpace(c.target.Plugin+" "+c.detail)))
	})
}

// sweep marks the releases that no install remembers, and deletes those that
// have been marked for long enough.
func (s *state) sweep(ctx context.Context, tx bun.Tx, now time.Time) error {
	used := []string{""} // SQL has no empty list
	for _, install := range s.installs {
		used = append(used, install.Digests...)
	}
	_, err := tx.NewUpdate().Model((*Release)(nil)).
		Set("unused_since = CASE WHEN unused_since = 0 THEN ? ELSE 0 END", now.Unix()).
		Where("(digest IN (?)) = (unused_since <> 0)", bun.List(used)).Exec(ctx)
	if err != nil {
		return err
	}
	_, err = tx.NewDelete().Model((*Release)(nil)).Where("unused_since BETWEEN 1 AND ?", now.Add(-keepUnused).Unix()).Exec(ctx)
	return err
}

// saveInstall stores the target's install as this state has it, or lacks it.
func (s *state) saveInstall(ctx context.Context, tx bun.Tx, t Target) error {
	_, err := t.deleteFrom(tx, (*installRow)(nil)).Exec(ctx)
	if install, ok := s.installs[t]; ok && err == nil {
		_, err = tx.NewInsert().Model(install).Exec(ctx)
	}
	return err
}

// Rollback goes back to the release before the current one, and returns it. A
// database whose own install has none goes back to the one for all databases.
func (r *Registry) Rollback(ctx context.Context, by audit.Actor, t Target) (back *Release, err error) {
	err = r.change(ctx, change{by: by, action: "plugin rollback", target: t}, func(ctx context.Context, tx bun.Tx, s *state) error {
		install, err := s.ownInstall(t)
		if err != nil {
			return err
		}
		if err := s.retreat(ctx, tx, install); err != nil {
			return err
		}
		back = &s.release(install.Target).Release
		if err := s.trust.Check(back.Signer); err != nil {
			return err
		}
		if err := s.checkNames(t.Plugin); err != nil {
			return err
		}
		return s.saveInstall(ctx, tx, install.Target)
	})
	return back, err
}

func (s *state) retreat(ctx context.Context, tx bun.Tx, install *installRow) error {
	if len(install.Digests) == 1 {
		if delete(s.installs, install.Target); s.install(install.Target) == nil {
			return abi.Errorf(abi.CodeConflict, "the plugin `%s` has no earlier version in %s", install.Plugin, install.Where()).
				WithHint("disable or remove it instead")
		}
		return nil
	}
	install.Digests = install.Digests[:len(install.Digests)-1]
	rows, err := readReleases(ctx, tx, []string{install.current()})
	for _, row := range rows {
		s.releases[row.Digest] = newRelease(row)
	}
	return err
}

// Remove takes an install away. Where that leaves a database without the plugin,
// its settings, secrets and stored values go too, so that no later plugin of the
// same name inherits them. It returns the plugin's other installs.
func (r *Registry) Remove(ctx context.Context, by audit.Actor, t Target) (remaining []Target, err error) {
	err = r.change(ctx, change{by: by, action: "plugin remove", target: t}, func(ctx context.Context, tx bun.Tx, s *state) error {
		install, err := s.ownInstall(t)
		if err != nil {
			return err
		}
		delete(s.installs, install.Target)
		if err := s.checkNames(t.Plugin); err != nil {
			return err
		}
		if err := s.saveInstall(ctx, tx, install.Target); err != nil {
			return err
		}
		databases := s.installedIn(t.Plugin)
		for _, database := range databases {
			remaining = append(remaining, Target{t.Plugin, database})
		}
		return forget(ctx, tx, t.Plugin, databases)
	})
	return remaining, err
}

// forget deletes what a plugin has kept outside the databases that still have it.
func forget(ctx context.Context, tx bun.Tx, plugin string, remaining []string) error {
	if slices.Contains(remaining, "") {
		return nil
	}
	where := func(q bun.QueryBuilder) bun.QueryBuilder {
		if len(remaining) > 0 {
			q = q.Where("database NOT IN (?)", bun.List(remaining)) // spares the rows for all databases, where it is null
		}
		return q.Where("plugin = ?", plugin)
	}
	if _, err := tx.NewDelete().Model((*optionRow)(nil)).ApplyQueryBuilder(where).Exec(ctx); err != nil {
		return err
	}
	if err := vault.Forget(ctx, tx, where); err != nil {
		return err
	}
	return kv.Forget(ctx, tx, where)
}
