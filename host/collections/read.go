package collections

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"cellarer/host/suggest"
	knowledge "cellarer/knowledge-index"
	"cellarer/sdk/abi"
)

// ReadRequest is the arguments of get_doc.
type ReadRequest struct {
	Collection string `json:"collection"`
	Path       string `json:"path"`
	Section    string `json:"section"`
	Part       int    `json:"part"`
}

// PageName identifies a page.
type PageName struct {
	Collection string `json:"collection"`
	Path       string `json:"path"`
	Title      string `json:"title"`
}

// PageList is the result of get_doc without a path.
type PageList struct {
	Pages []PageName `json:"pages"`
	Paging
	Unavailable []string `json:"unavailable,omitempty"`
}

// Pages lists the pages of one collection, or of all.
func (s Shelf) Pages(ctx context.Context, request *ReadRequest) (*PageList, error) {
	if request.Section != "" {
		return nil, abi.Errorf(abi.CodeInvalid, "`section` needs a `path`").WithHint("give both as a hit of search_docs has them")
	}
	o, err := s.open(ctx, request.Collection)
	if err != nil {
		return nil, err
	}
	pages, paging, err := choosePart(pack(o.pages(), listBytes), request.Part)
	if err != nil {
		return nil, err
	}
	return &PageList{Pages: pages, Paging: paging, Unavailable: o.unavailable}, nil
}

// Read returns a page or one of its sections.
func (s Shelf) Read(ctx context.Context, request *ReadRequest) (excerpt *Excerpt, err error) {
	err = s.consult(ctx, request.Collection, func(o *opened) error {
		excerpt, err = o.read(request)
		return err
	})
	return excerpt, err
}

func (o *opened) read(request *ReadRequest) (*Excerpt, error) {
	pagePath, section := request.Path, request.Section
	collection, doc, err := o.find(pagePath)
	// An agent may follow a link as the page has it: "setup.md#proxy".
	if before, anchor, linked := strings.Cut(pagePath, "#"); errors.As(err, new(*abi.Error)) && linked && section == "" {
		section = anchor
		collection, doc, err = o.find(before)
	}
	if err != nil {
		return nil, err
	}
	return excerptOf(collection, doc, section, request.Part)
}

func (o *opened) pages() []PageName {
	var names []PageName
	for i, index := range o.indexes {
		for _, page := range index.Pages() {
			names = append(names, PageName{Collection: o.names[i], Path: page.Path, Title: page.Title})
		}
	}
	return names
}

// find looks a path up in the indexes; it never reaches the file system.
func (o *opened) find(pagePath string) (collection string, doc *knowledge.Document, err error) {
	for i, index := range o.indexes {
		found, err := index.Document(strings.TrimPrefix(path.Clean(pagePath), "/"))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return "", nil, err
		case doc != nil:
			return "", nil, abi.Errorf(abi.CodeInvalid, "both `%s` and `%s` have a page `%s`", collection, o.names[i], found.Path).
				WithHint("name one as `collection`")
		}
		collection, doc = o.names[i], found
	}
	if doc == nil {
		return "", nil, o.noPage(pagePath)
	}
	return collection, doc, nil
}

func (o *opened) noPage(pagePath string) error {
	var paths []string
	for _, page := range o.pages() {
		paths = append(paths, page.Path)
	}
	return suggest.For(abi.Errorf(abi.CodeNotFound, "no page `%.200s`", pagePath).WithHint("leave out `path` to list the pages"), pagePath, paths)
}
