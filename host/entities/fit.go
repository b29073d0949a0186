package entities

import "cellarer/host/exactjson"

// Fitting returns the first items of a list that fit in so many bytes of JSON.
func Fitting[T any](items []T, room int) []T {
	for i, item := range items {
		if room -= len(exactjson.Encode(item)) + 1; room < 0 {
			return items[:i]
		}
	}
	return items
}

// PageOf returns as many of the items after skip as fit in a result, and at least
// one if there is any. nextSkip is zero if none is left.
func PageOf[T any](items []T, skip int) (page []T, nextSkip int) {
	rest := items[min(skip, len(items)):]
	if n := max(len(Fitting(rest, listRoom)), 1); n < len(rest) {
		return rest[:n], skip + n
	}
	return append([]T{}, rest...), 0
}
