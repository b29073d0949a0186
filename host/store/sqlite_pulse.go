package store

import (
	"errors"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// beat is the header of a WAL index, which SQLite's file format fixes. Every
// commit, by any process, rewrites it before it returns.
type beat [snapshotSize]byte

// pulse watches a file in WAL mode for commits. Looking costs no system call,
// where even the smallest query takes a lock and lets it go.
type pulse struct {
	// conn keeps the index mapped.
	conn   *sqliteConn
	header *beat
}

func openPulse(path string) (*pulse, error) {
	c, err := dialSQLite(path, false)
	if err != nil {
		return nil, err
	}
	if err := c.exec("SELECT 1 FROM sqlite_schema"); err != nil {
		c.close()
		return nil, err
	}
	file := c.file(sqlite3.SQLITE_FCNTL_FILE_POINTER)
	const regionSize = 32768
	mapIndex := goFunction[func(tls *libc.TLS, file uintptr, region, size, extend int32, out uintptr) int32](methodsOf(file).FxShmMap)
	index := withOutPointer(c.tls, func(out uintptr) { mapIndex(c.tls, file, 0, regionSize, 0, out) })
	if index == 0 {
		c.close()
		return nil, errors.New("the file is not in WAL mode; it may lie on a network drive, which SQLite cannot share")
	}
	return &pulse{c, (*beat)(libc.GoBytes(index, len(beat{})))}, nil
}
