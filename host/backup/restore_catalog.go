package backup

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/outbound"
	"cellarer/host/vault"
	"cellarer/sdk/abi"
)

const keyCure = "copy " + vault.KeyFile + " from the home that made the backup, or set " + vault.KeyVariable

// administrator is the key of the account that belongs to no database.
var administrator = strings.ToLower(identity.Administrator)

// restoreDatabase replaces what the catalog holds of a database. Its row stays, and with it the
// tokens and connections that are valid now.
func (r *restore) restoreDatabase(ctx context.Context, tx bun.Tx, j *job) error {
	before, err := memberNames(ctx, tx, j.Name)
	if err != nil {
		return err
	}
	if err := r.saveRecord(ctx, tx, j); err != nil {
		return err
	}
	from := j.held.Name
	if err := r.addAccounts(ctx, tx, tableNamed("accounts").of(from), tableNamed("subjects").of(from), tableNamed("subject_ties").of(from)); err != nil {
		return err
	}
	if err := r.add(ctx, tx, tableNamed("plugin_releases").of(from), tableNamed("plugin_files").of(from)); err != nil {
		return err
	}
	if err := r.replaceOwned(ctx, tx, from, j.Name); err != nil {
		return err
	}
	if err := dropStrangers(ctx, tx, j.Name); err != nil {
		return err
	}
	if r.Credentials {
		if err := r.add(ctx, tx, tableNamed("tokens").of(from).with("database", j.Name)); err != nil {
			return err
		}
	}
	after, err := memberNames(ctx, tx, j.Name)
	if err != nil {
		return err
	}
	if j.present != nil {
		j.Returned, j.Removed = without(after, before), without(before, after)
	}
	return r.note(ctx, tx, j.Name)
}

func (r *restore) note(ctx context.Context, tx bun.Tx, database string) error {
	detail := r.archive.path + " of " + r.archive.CreatedAt.Format(time.RFC3339)
	if r.Credentials {
		detail += ", with credentials"
	}
	return audit.Write(ctx, tx, audit.Change(r.live.Now(), identity.Operator, database, "restore", detail))
}

func (r *restore) saveRecord(ctx context.Context, tx bun.Tx, j *job) (err error) {
	record := *j.record
	// A new time makes every node open the database anew. The versions that it would otherwise
	// go by have been set back, and may be reached again with other content.
	record.Name, record.CreatedAt = j.Name, r.live.Now()
	if record.Location, err = r.live.Vault.SealLocation(ctx, tx, j.Name, j.location); err != nil {
		return err
	}
	if j.present == nil {
		_, err = tx.NewInsert().Model(&record).Exec(ctx)
		return err
	}
	if later := j.present.CreatedAt.Add(time.Millisecond); record.CreatedAt.Before(later) {
		record.CreatedAt = later
	}
	_, err = tx.NewUpdate().Model(&record).WherePK().Exec(ctx)
	return err
}

// add copies those rows that the home lacks.
func (r *restore) add(ctx context.Context, tx bun.Tx, picked ...rows) error {
	for _, some := range picked {
		if err := some.unlessThere().copy(ctx, r.staged.Catalog.DB, tx); err != nil {
			return err
		}
	}
	return nil
}

// addAccounts never takes away a password that was set after the backup.
func (r *restore) addAccounts(ctx context.Context, tx bun.Tx, accounts rows, subjects ...rows) error {
	if !r.Credentials {
		return r.add(ctx, tx, accounts.with("password_hash", ""))
	}
	accounts.onConflict = `("key") DO UPDATE SET password_hash = excluded.password_hash WHERE accounts.password_hash = ''`
	if err := accounts.copy(ctx, r.staged.Catalog.DB, tx); err != nil {
		return err
	}
	return r.add(ctx, tx, subjects...)
}

// replaceOwned replaces the rows of a database, or with no names those of the server.
func (r *restore) replaceOwned(ctx context.Context, tx bun.Tx, from, to string) error {
	for _, t := range tables {
		if t.role != ofDatabase && t.role != ofServer {
			continue
		}
		if err := t.of(to).delete(ctx, tx); err != nil {
			return err
		}
		picked := t.of(from)
		if to != from {
			picked = picked.with(t.owner, to)
		}
		if err := picked.copy(ctx, r.staged.Catalog.DB, tx); err != nil {
			return err
		}
	}
	if r.NoSecrets {
		return nil
	}
	return r.replaceSecrets(ctx, tx, from, to)
}

// replaceSecrets seals each secret anew, as it is bound to its database's name.
func (r *restore) replaceSecrets(ctx context.Context, tx bun.Tx, from, to string) error {
	if err := tableNamed("plugin_secrets").of(to).delete(ctx, tx); err != nil {
		return err
	}
	entries, err := r.staged.Vault.List(ctx)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Database != from {
			continue
		}
		secrets, err := r.staged.Vault.Secrets(ctx, 0, entry.Plugin, from)
		if err != nil {
			return abi.Errorf(abi.CodeUnavailable, "the secrets of the plugin `%s` cannot be read with this home's key", entry.Plugin).
				WithHint("%s, or restore with --no-secrets and set them again", keyCure)
		}
		secret := secrets[slices.IndexFunc(secrets, func(s outbound.Secret) bool { return s.Name == entry.Name })]
		if err := r.live.Vault.Put(ctx, tx, entry.Plugin, to, secret); err != nil {
			return err
		}
	}
	return nil
}

// dropStrangers does for those whom the backup lacks what removing a member does.
func dropStrangers(ctx context.Context, tx bun.Tx, database string) error {
	_, err := tx.ExecContext(ctx, `
		DELETE FROM tokens WHERE "database" = ?0 AND account <> ?1 AND account NOT IN `+itsMembers+`;
		DELETE FROM connections WHERE "database" = ?0 AND account <> ?1 AND account NOT IN `+itsMembers+`;
		DELETE FROM accounts WHERE "key" <> ?1 AND NOT EXISTS (SELECT 1 FROM members WHERE account = accounts."key")`, database, administrator)
	return err
}

// restoreServer brings back what belongs to no database, if a home is being restored.
func (r *restore) restoreServer(ctx context.Context, tx bun.Tx) error {
	if r.Database != "" {
		return nil
	}
	account := rows{table: tableNamed("accounts"), where: `"key" = ?`, args: []any{administrator}}
	subject := rows{table: tableNamed("subjects"), where: "account = ?", args: []any{administrator}}
	if err := r.addAccounts(ctx, tx, account, subject); err != nil {
		return err
	}
	// The audit log is never set back: it only gains what lies before its beginning.
	var begins int64
	if err := tx.QueryRowContext(ctx, "SELECT coalesce(min(at), ?) FROM audit_events", r.live.Now().UnixMilli()).Scan(&begins); err != nil {
		return err
	}
	events := rows{table: tableNamed("audit_events"), where: "at < ?", args: []any{begins}}
	if err := r.add(ctx, tx, tableNamed("plugin_releases").all(), tableNamed("plugin_files").all(), tableNamed("oauth_clients").all(), events); err != nil {
		return err
	}
	if err := r.replaceOwned(ctx, tx, "", ""); err != nil {
		return err
	}
	return r.note(ctx, tx, "")
}

func memberNames(ctx context.Context, tx bun.Tx, database string) (names []string, _ error) {
	err := tx.NewRaw(`SELECT name FROM accounts WHERE "key" IN `+itsMembers, database).Scan(ctx, &names)
	slices.Sort(names)
	return names, err
}

// without returns the names that are not among the sorted others.
func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(others, name)
		return found
	})
}
