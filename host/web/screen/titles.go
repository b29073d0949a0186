package screen

import (
	"slices"

	"cellarer/host/entities"
	"cellarer/sdk/abi"
)

// titlesAtOnce is how many titles of a usual length fit in one result.
const titlesAtOnce = entities.MaxResult / (longestCell + 50)

// Titles returns what those of a type's entities are called that the person can
// read, by their ids. It gives none if an id is one that the type's key could not hold.
func (v *Visit) Titles(entityType string, ids []string) (map[string]string, error) {
	titles := map[string]string{}
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), titlesAtOnce) {
		search := abi.Search{
			Type: entityType, Filter: "_id in :ids", Params: map[string]any{"ids": some},
			Props: []string{v.LabelProp()}, Limit: new(titlesAtOnce), Count: new(false),
		}
		for more := true; more; more = search.Cursor != "" {
			found, err := v.Search(search)
			if HasCode(err, abi.CodeInvalid, abi.CodeNotFound) {
				return titles, nil
			} else if err != nil {
				return nil, err
			}
			for _, row := range found.Entities {
				titles[row.ID()] = row.Title()
			}
			search.Cursor = found.NextCursor
		}
	}
	return titles, nil
}
