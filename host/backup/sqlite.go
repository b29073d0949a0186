package backup

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"cellarer/host/store"
)

// pagesPerStep is how many pages are copied between two looks at the context.
const pagesPerStep = 4096

func sqliteURI(path, mode string) string {
	return fmt.Sprintf("file:%s?mode=%s&_pragma=busy_timeout(%d)", url.PathEscape(path), mode, lockWait.Milliseconds())
}

// readSQLite runs read in a transaction on a file.
func readSQLite(ctx context.Context, path string, read func(*sql.Conn) error) error {
	db, err := sql.Open("sqlite", sqliteURI(path, "ro"))
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "BEGIN; SELECT count(*) FROM sqlite_schema"); err != nil {
		return err
	}
	return read(conn)
}

// copySQLite copies one state of a file, page by page, in one transaction of the other, which
// must exist. VACUUM INTO might renumber the rowids that are the ids of a table with no key.
func copySQLite(ctx context.Context, from, to string) error {
	return readSQLite(ctx, from, func(conn *sql.Conn) error {
		return conn.Raw(func(driver any) error {
			copying, err := driver.(interface {
				NewBackup(string) (*sqlite.Backup, error)
			}).NewBackup(sqliteURI(to, "rw") + "&_pragma=synchronous(full)")
			if err != nil {
				return err
			}
			for more := true; more && err == nil; {
				if err = ctx.Err(); err == nil {
					more, err = copying.Step(pagesPerStep)
				}
			}
			if failure := copying.Finish(); err == nil {
				err = failure
			}
			return err
		})
	})
}

// examineSQLite checks a file's structure, and returns the formats of its state.
func examineSQLite(ctx context.Context, path string) (found formats, _ error) {
	err := readSQLite(ctx, path, func(conn *sql.Conn) (err error) {
		// Data that breaks a CHECK is still someone's data.
		if _, err := conn.ExecContext(ctx, "PRAGMA ignore_check_constraints = ON"); err != nil {
			return err
		}
		var verdict string
		if err := conn.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
			return err
		}
		if verdict != "ok" {
			return fmt.Errorf("the SQLite file is damaged: %s", verdict)
		}
		found, err = readFormats(ctx, conn)
		return err
	})
	return found, err
}

func pageSize(ctx context.Context, path string) (size int, _ error) {
	err := readSQLite(ctx, path, func(conn *sql.Conn) error { return conn.QueryRowContext(ctx, "PRAGMA page_size").Scan(&size) })
	return size, err
}

// restoreSQLite writes through SQLite, so that every program which has the file open sees all
// of the change or none. A file that cannot take it so is moved aside, to the path returned.
func restoreSQLite(ctx context.Context, from, to string, now time.Time) (aside string, _ error) {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return "", err
	}
	fits, err := takesPages(ctx, from, to)
	if err != nil {
		return "", err
	}
	if !fits {
		if aside, err = moveAside(to, now); err != nil {
			return "", err
		}
		if err := store.CreateFile(to); err != nil {
			return aside, err
		}
		syncFolder(filepath.Dir(to))
	}
	return aside, copySQLite(ctx, from, to)
}

// takesPages reports whether SQLite can put one file's pages in another: that one must be a
// database, and in WAL mode it cannot change the size of its pages.
func takesPages(ctx context.Context, from, to string) (bool, error) {
	info, err := os.Stat(to)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil || info.Size() == 0 {
		return true, err
	}
	have, err := pageSize(ctx, to)
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && (failure.Code()&0xff == sqlite3.SQLITE_NOTADB || failure.Code()&0xff == sqlite3.SQLITE_CORRUPT) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	want, err := pageSize(ctx, from)
	return have == want, err
}

// moveAside takes a file's logs along, even if the file is gone: a new one must not meet them.
func moveAside(path string, now time.Time) (moved string, _ error) {
	aside := path + ".replaced-" + now.UTC().Format("20060102-150405.000")
	for _, suffix := range []string{"-journal", "-wal", "-shm", ""} {
		if err := os.Rename(path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		} else if err == nil && suffix == "" {
			moved = aside
		}
	}
	return moved, nil
}
