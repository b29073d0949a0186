package view

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/web/screen"
)

// farthestSkip bounds paging, so that adding a page to it cannot overflow.
const farthestSkip = 1_000_000_000

// state is one part's view of the page's address. The part's keys begin with its name and a dot.
type state struct {
	path   string
	query  url.Values
	prefix string
}

// pair is a hidden input.
type pair struct{ Name, Value string }

// stateOf reads a visit's query, for a page at path. An empty value is the same as none.
func stateOf(v *screen.Visit, path string) state {
	query := v.URL.Query()
	for key, values := range query {
		if query[key] = slices.DeleteFunc(values, func(value string) bool { return strings.TrimSpace(value) == "" }); len(query[key]) == 0 {
			delete(query, key)
		}
	}
	return state{path: path, query: query}
}

// of returns the state of a part within this one.
func (s state) of(part string) state {
	s.prefix += part + "."
	return s
}

func (s state) name(key string) string { return s.prefix + key }

// id names an element of the part. Names may hold anything, but an id no space.
func (s state) id(key string) string { return "view-" + url.QueryEscape(s.name(key)) }

func (s state) get(key string) string { return s.query.Get(s.name(key)) }

func (s state) all(key string) []string { return s.query[s.name(key)] }

// number returns a whole number, brought within 0 and most, or else usual.
func (s state) number(key string, usual, most int) int {
	n, err := strconv.Atoi(s.get(key))
	if err != nil {
		return usual
	}
	return min(max(n, 0), most)
}

// without returns the state less some of the part's keys.
func (s state) without(keys ...string) state {
	s.query = maps.Clone(s.query)
	for _, key := range keys {
		delete(s.query, s.name(key))
	}
	return s
}

// with returns the state with one of the part's keys set.
func (s state) with(key, value string) state {
	s = s.without(key)
	s.query[s.name(key)] = []string{value}
	return s
}

// skipping returns the state at another page.
func (s state) skipping(skip int) state {
	if skip <= 0 {
		return s.without("skip")
	}
	return s.with("skip", strconv.Itoa(skip))
}

// rewound returns the state with all that is paged in the part at its start, as it must be once other rows are chosen.
func (s state) rewound() state {
	s.query = maps.Clone(s.query)
	maps.DeleteFunc(s.query, func(key string, _ []string) bool {
		return strings.HasPrefix(key, s.prefix) && (strings.HasSuffix("."+key, ".skip") || strings.HasSuffix("."+key, ".count"))
	})
	return s
}

// beneath returns the same state at a path under the page's.
func (s state) beneath(segment string) state {
	s.path += "/" + segment
	return s
}

func (s state) address() string { return strings.TrimSuffix(s.path+"?"+s.query.Encode(), "?") }

// form is a form that leads to the page again, and keeps the state that it does not set.
type form struct {
	Action string
	Kept   []pair
}

func (s state) form() form {
	f := form{Action: s.path}
	for _, name := range slices.Sorted(maps.Keys(s.query)) {
		for _, value := range s.query[name] {
			f.Kept = append(f.Kept, pair{name, value})
		}
	}
	return f
}
