package stage

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // The "sqlite" driver.

	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/sdk/plugintest/scene"
)

// populate gives the host the scene's database and users.
func (st *stage) populate(ctx context.Context, s *scene.Scene, dir string) error {
	file := filepath.Join(st.home, "scene.sqlite")
	if err := makeDatabase(ctx, file, s, dir); err != nil {
		return fmt.Errorf("making the scene's database: %w", err)
	}
	if err := st.host.Databases.Attach(ctx, identity.Operator, database, file, true); err != nil {
		return err
	}
	for _, user := range s.Users {
		if err := st.addUser(ctx, &user); err != nil {
			return fmt.Errorf("the user %s: %w", user.Name, err)
		}
	}
	return nil
}

func makeDatabase(ctx context.Context, file string, s *scene.Scene, dir string) (err error) {
	var given []byte
	if source := s.Database; source != "" {
		if !filepath.IsAbs(source) {
			source = filepath.Join(dir, source)
		}
		if given, err = os.ReadFile(source); err != nil {
			return err
		}
	}
	// The last statement writes a header, even into a database without tables.
	scripts := []string{s.SQL, "VACUUM"}
	if filepath.Ext(s.Database) == ".sql" {
		scripts, given = append([]string{string(given)}, scripts...), nil
	}
	if err := os.WriteFile(file, given, 0o600); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", file+"?_pragma=synchronous(off)")
	if err != nil {
		return err
	}
	for _, script := range scripts {
		if err == nil && script != "" {
			_, err = db.ExecContext(ctx, script)
		}
	}
	return errors.Join(err, db.Close())
}

func (st *stage) addUser(ctx context.Context, user *scene.User) error {
	member := identity.Member{Database: database, Name: user.Name, Admin: user.Admin, Groups: user.Groups, Attrs: user.Attributes}
	if err := st.host.Identity.AddMember(ctx, identity.Operator, member, nil); err != nil {
		return err
	}
	editor, err := st.host.Databases.Editor(ctx, st.host.Identity, identity.Operator, database)
	if err != nil {
		return err
	}
	for _, g := range user.Grants {
		grant := rights.Grant{Type: g.Type, To: user.Name, Where: g.Where, Hide: g.Hide, Mask: g.Mask}
		if err := grant.Can.UnmarshalText([]byte(cmp.Or(g.Can, "read"))); err != nil {
			return err
		}
		if err := editor.Grant(ctx, grant); err != nil {
			return err
		}
	}
	return nil
}
