package collections

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	knowledge "cellarer/knowledge-index"
	"cellarer/sdk/abi"
)

const maxHits = 50

// SearchRequest is the arguments of search_docs.
type SearchRequest struct {
	Query      string `json:"query"`
	Collection string `json:"collection"`
	Limit      int    `json:"limit"`
}

// SearchResult is the result of search_docs.
type SearchResult struct {
	Hits        []Hit    `json:"hits"`
	Truncated   bool     `json:"truncated,omitempty"`
	Unavailable []string `json:"unavailable,omitempty"`
}

// Hit is a section that answers a query.
type Hit struct {
	Collection string  `json:"collection"`
	Path       string  `json:"path"`
	Section    string  `json:"section"`
	Title      string  `json:"title"`
	Snippet    string  `json:"snippet"`
	Score      float64 `json:"score"`
}

// Search returns the sections that best answer a query.
func (s Shelf) Search(ctx context.Context, request *SearchRequest) (result *SearchResult, err error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	err = s.consult(ctx, request.Collection, func(o *opened) error {
		result, err = o.search(ctx, request)
		return err
	})
	return result, err
}

func (o *opened) search(ctx context.Context, request *SearchRequest) (*SearchResult, error) {
	query := knowledge.Query{Text: request.Query, Limit: cmp.Or(request.Limit, knowledge.DefaultLimit)}
	if slices.Contains(o.names, Manual) {
		query.Synonyms = manualSynonyms
	}
	found, err := knowledge.Search(ctx, query, o.indexes...)
	if err != nil {
		return nil, err
	}
	hits := make([]Hit, len(found))
	for i, h := range found {
		hits[i] = Hit{
			Collection: o.names[h.Index], Path: h.Path, Section: h.Section, Title: h.Title,
			Snippet: h.Snippet, Score: math.Round(h.Score*100) / 100,
		}
	}
	parts := pack(hits, listBytes)
	return &SearchResult{Hits: parts[0], Truncated: len(parts) > 1, Unavailable: o.unavailable}, nil
}

func (r *SearchRequest) check() error {
	switch {
	case strings.TrimSpace(r.Query) == "":
		return abi.Errorf(abi.CodeInvalid, "`query` is empty").WithHint("ask a question, or list the pages with get_doc")
	case len(r.Query) > knowledge.MaxQueryBytes:
		return abi.Errorf(abi.CodeLimit, "`query` has %d bytes", len(r.Query)).WithHint("use at most %d", knowledge.MaxQueryBytes)
	case r.Limit < 0 || r.Limit > maxHits:
		return abi.Errorf(abi.CodeInvalid, "`limit` is %d", r.Limit).WithHint("use 1 to %d", maxHits)
	}
	return nil
}
