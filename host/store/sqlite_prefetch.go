package store

import (
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	cacheLine = 64
	// largestPrefetched is the size of page above which a search reads too little of it.
	largestPrefetched = 8192
)

// prefetcher is the methods of a connection's file, with one that has the
// processor load the whole of a mapped page as SQLite asks for it. SQLite finds
// a row in a page by bisection, and would wait for memory at every step; here
// those waits overlap. Reading rows through an index takes a third less time.
type prefetcher struct {
	methods sqlite3.Tsqlite3_io_methods
	fetch   fetchMethod
	// loaded keeps the compiler from dropping the loads.
	loaded byte
}

type fetchMethod = func(tls *libc.TLS, file uintptr, offset int64, size int32, page uintptr) int32

func (c *sqliteConn) prefetchPages() {
	file := at[sqlite3.Tsqlite3_file](c.file(sqlite3.SQLITE_FCNTL_FILE_POINTER))
	if file == nil || file.FpMethods == 0 {
		return
	}
	const mapsSince = 3
	if methods := at[sqlite3.Tsqlite3_io_methods](file.FpMethods); methods.FiVersion >= mapsSince && methods.FxFetch != 0 {
		p := &c.prefetcher
		p.methods, p.fetch = *methods, goFunction[fetchMethod](methods.FxFetch)
		p.methods.FxFetch, file.FpMethods = cFunction(fetchPage), uintptr(unsafe.Pointer(p))
	}
}

func fetchPage(tls *libc.TLS, file uintptr, offset int64, size int32, page uintptr) int32 {
	p := at[prefetcher](at[sqlite3.Tsqlite3_file](file).FpMethods)
	code := p.fetch(tls, file, offset, size, page)
	if mapped := *at[*byte](page); mapped != nil && size <= largestPrefetched {
		var loaded byte
		for rest := unsafe.Slice(mapped, size); len(rest) >= 4*cacheLine; rest = rest[4*cacheLine:] {
			loaded |= rest[0] | rest[cacheLine] | rest[2*cacheLine] | rest[3*cacheLine]
		}
		p.loaded = loaded
	}
	return code
}
