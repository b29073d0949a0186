package main

import (
	"strconv"
	"strings"
)

// quoteLargeIntegers turns the integers in JSON that JavaScript would round
// into strings, as the gate does with its own: an id must never become another.
func quoteLargeIntegers(json string) string {
	var out strings.Builder
	copied := 0
	for at := 0; at < len(json); at++ {
		switch b := json[at]; {
		case b == '"':
			at = closingQuote(json, at+1)
		case b == '-' || b >= '0' && b <= '9':
			start := at
			for at+1 < len(json) && inNumber(json[at+1]) {
				at++
			}
			if number := json[start : at+1]; wouldRound(number) {
				out.WriteString(json[copied:start] + `"` + number + `"`)
				copied = at + 1
			}
		}
	}
	if copied == 0 {
		return json
	}
	return out.String() + json[copied:]
}

func closingQuote(json string, at int) int {
	for ; at < len(json) && json[at] != '"'; at++ {
		if json[at] == '\\' {
			at++
		}
	}
	return at
}

func wouldRound(number string) bool {
	const safeDigits, exactBits = 15, 53
	if len(number) <= safeDigits || strings.ContainsAny(number, ".eE") {
		return false
	}
	_, err := strconv.ParseUint(strings.TrimPrefix(number, "-"), 10, exactBits)
	return err != nil
}

func inNumber(b byte) bool {
	return b >= '0' && b <= '9' || b == '.' || b == 'e' || b == 'E' || b == '+' || b == '-'
}
