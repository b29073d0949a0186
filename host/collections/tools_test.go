package collections_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"cellarer/docs"
	"cellarer/host/collections"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/sdk/abi"
)

func call[Result any](t *testing.T, c *hosttest.Client, tool, args string) Result {
	t.Helper()
	var result Result
	if err := json.Unmarshal([]byte(c.Call(tool, args)), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestToolsOverMCP(t *testing.T) {
	h := hosttest.New(t)
	h.Create("shop")
	h.Configure("shop", "anonymous=true")
	h.AddMember(identity.Member{Database: "shop", Name: "ada", Admin: true})
	h.AddMember(identity.Member{Database: "shop", Name: "max"})
	folder := t.TempDir()
	h.Check(os.CopyFS(folder, fstest.MapFS{"zoo/care.md": {Data: []byte("# Care\n\n## Food\n\n### Quokkas\n\nThey eat leaves.")}}))
	_, err := h.Collections.Add(t.Context(), identity.Operator, collections.Collection{Name: "staff", Folder: folder, Audience: collections.Members})
	h.Check(err)

	t.Run("a member follows a hit", func(t *testing.T) {
		c := h.Client("shop", "max")
		hit := call[collections.SearchResult](t, c, "search_docs", `{"query":"What does a quokka eat?"}`).Hits[0]
		if want := (collections.Hit{Collection: "staff", Path: "zoo/care.md", Section: "Food > Quokkas", Title: "Care", Snippet: "They eat leaves.", Score: hit.Score}); hit != want {
			t.Errorf("got %+v", hit)
		}
		got := c.Call("get_doc", `{"collection":"staff","path":"zoo/care.md","section":"Food > Quokkas"}`)
		if want := `{"collection":"staff","path":"zoo/care.md","title":"Care","section":"Food > Quokkas","text":"### Quokkas\n\nThey eat leaves.\n"}`; got != want {
			t.Errorf("got %s", got)
		}
		if failure := c.Fail("get_doc", `{"collection":"cellarer"}`); failure.Code != abi.CodeNotFound {
			t.Errorf("the manual gives %v", failure)
		}
	})
	t.Run("an anonymous caller finds nothing", func(t *testing.T) {
		c := h.Client("shop", "")
		if got := c.Call("search_docs", `{"query":"quokka"}`) + c.Call("get_doc", `{}`); got != `{"hits":[]}{"pages":[]}` {
			t.Errorf("got %s", got)
		}
	})
	t.Run("an admin without scopes has the manual alone", func(t *testing.T) {
		c := h.Connect("shop", h.Token("shop", "ada", 0))
		listed, err := c.Session.ListTools(t.Context(), nil)
		h.Check(err)
		if definitions, _ := json.Marshal(listed.Tools); len(definitions) > 1600 || strings.Join(slices.Sorted(slices.Values(c.Tools())), " ") != "get_doc search_docs" {
			t.Errorf("the tools take %d bytes: %s", len(definitions), definitions)
		}
		var paths []string
		for _, page := range call[collections.PageList](t, c, "get_doc", `{}`).Pages {
			paths = append(paths, page.Path)
		}
		if want, _ := fs.Glob(docs.Manual, "*.md"); !slices.Equal(paths, want) {
			t.Errorf("the pages are %v, want %v", paths, want)
		}
	})
}
