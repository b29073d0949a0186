package admin

import (
	"maps"
	"net/url"
	"strconv"
)

const (
	pageSize = 50
	// maxPages bounds what one request reads. Filters reach further.
	maxPages = 200
)

// pager holds the links to a list's neighbouring pages, each empty if there is none.
type pager struct{ Previous, Next string }

func (v *visit) pageNumber() int {
	n, _ := strconv.Atoi(v.Query("page")) // anything else is the first
	return min(max(n, 1), maxPages)
}

// cut returns the page of a list that the address asks for.
func cut[T any](v *visit, all []T) (_ []T, links pager) {
	n := v.pageNumber()
	if n > 1 {
		links.Previous = v.withQuery(url.Values{"page": {strconv.Itoa(n - 1)}})
	}
	if len(all) > n*pageSize && n < maxPages {
		links.Next = v.withQuery(url.Values{"page": {strconv.Itoa(n + 1)}})
	}
	return all[min((n-1)*pageSize, len(all)):min(n*pageSize, len(all))], links
}

// withQuery returns a link to this page with some parameters changed. Nil removes one.
func (v *visit) withQuery(changed url.Values) string {
	query := v.URL.Query()
	maps.Copy(query, changed)
	return "?" + query.Encode()
}
