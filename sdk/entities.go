package sdk

import "cellarer/sdk/abi"

// Page is a page of a search. T is a struct with a field for each property
// that the plugin uses, or a map.
type Page[T any] struct {
	Entities []T `json:"entities"`
	// Count is the number of all matches, unless the search turned that off.
	Count int `json:"count"`
	// NextCursor is empty on the last page.
	NextCursor string `json:"next_cursor"`
}

// Search returns a page of the entities that the caller may see.
func Search[T any](c *Call, search abi.Search) (Page[T], error) {
	return Ask[Page[T]](c, "search_entities", search)
}

// SearchAll returns every match, reading page after page.
func SearchAll[T any](c *Call, search abi.Search) ([]T, error) {
	const largestPage = 1000
	search.Limit, search.Count = new(largestPage), new(false)
	var all []T
	for {
		page, err := Search[T](c, search)
		if err != nil {
			return nil, err
		}
		if all = append(all, page.Entities...); page.NextCursor == "" {
			return all, nil
		}
		search.Cursor, search.Skip = page.NextCursor, 0
	}
}

// Get returns one entity.
func Get[T any](c *Call, get abi.Get) (T, error) {
	result, err := Ask[struct {
		Entity T `json:"entity"`
	}](c, "get_entity", get)
	return result.Entity, err
}

// Groups is the result of an aggregate.
type Groups[T any] struct {
	Rows []T `json:"rows"`
	// Truncated says that there are more rows, which Skip reaches.
	Truncated bool `json:"truncated"`
}

// Aggregate returns a row for each group.
func Aggregate[T any](c *Call, aggregate abi.Aggregate) (Groups[T], error) {
	return Ask[Groups[T]](c, "aggregate_entities", aggregate)
}

// Write makes changes, all of them or none.
func Write(c *Call, write abi.Write) (abi.Written, error) {
	return Ask[abi.Written](c, "write_entities", write)
}

// Delete removes entities.
func Delete(c *Call, deletion abi.Delete) (abi.Written, error) {
	return Ask[abi.Written](c, "delete_entities", deletion)
}
