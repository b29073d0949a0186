// Package suggest finds the name that someone probably meant.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"

	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// longestName bounds the work, which grows with the product of two lengths.
const longestName = 200

// Closest returns the candidate nearest to name, ignoring case, accents and
// separators, if one is near enough to be a slip. Ties go to the candidate that
// sorts first, so the answer does not depend on their order.
func Closest(name string, candidates []string) (string, bool) {
	wanted := squeeze(name)
	if wanted == "" || len(wanted) > longestName {
		return "", false
	}
	allowed := max(2, len(wanted)/3)
	best, bestDistance := "", min(allowed, len(wanted)-1)+1
	for _, candidate := range candidates {
		have := squeeze(candidate)
		distance := levenshtein.ComputeDistance(wanted, have)
		if min(len(wanted), len(have)) >= 3 && (strings.Contains(have, wanted) || strings.Contains(wanted, have)) {
			distance = min(distance, allowed)
		}
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}

// For adds "did you mean" to err, if a candidate is close to name.
func For(err *abi.Error, name string, candidates []string) *abi.Error {
	if meant, ok := Closest(name, candidates); ok {
		return err.WithHint("did you mean `%s`?", meant)
	}
	return err
}

func squeeze(name string) string { return strings.Join(value.Words(name), "") }
