package gate

import (
	"context"

	"cellarer/host/collections"
	"cellarer/sdk/abi"
)

// DocsOperations returns search_docs and get_doc, which see only the
// collections that the caller may read.
func DocsOperations(set *collections.Set) []Operation {
	search := func(ctx context.Context, call *Call, request *collections.SearchRequest) (*collections.SearchResult, error) {
		shelf, err := set.For(ctx, call.Caller)
		if err != nil {
			return nil, err
		}
		return shelf.Search(ctx, request)
	}
	get := func(ctx context.Context, call *Call, request *collections.ReadRequest) (any, error) {
		shelf, err := set.For(ctx, call.Caller)
		if err != nil {
			return nil, err
		}
		if request.Path == "" {
			return shelf.Pages(ctx, request)
		}
		return shelf.Read(ctx, request)
	}
	return []Operation{Typed("search_docs", abi.DocsRead, search), Typed("get_doc", abi.DocsRead, get)}
}
