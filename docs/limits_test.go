package docs_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// proof is what stands behind one row of the table of limits.
type proof struct {
	constants []string
	test      string
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func readProofs(t *testing.T) map[string]proof {
	t.Helper()
	proofs := map[string]proof{}
	for line := range strings.Lines(read(t, "testdata/limits.txt")) {
		if cells := strings.Split(strings.TrimSpace(line), " | "); len(cells) == 3 && line[0] != '#' {
			proofs[cells[0]] = proof{strings.Fields(cells[1]), cells[2]}
		}
	}
	return proofs
}

var (
	limitRow = regexp.MustCompile(`(?m)^\| ([^|]+) \| ([^|]+) \| [^|]+ \|$`)
	figure   = regexp.MustCompile(`(\d+(?:,\d{3})*)( [KMG]iB| s\b)?`)
	units    = map[string]int64{"": 1, " KiB": 1 << 10, " MiB": 1 << 20, " GiB": 1 << 30, " s": int64(time.Second)}
)

func figures(cell string) (all []int64) {
	for _, match := range figure.FindAllStringSubmatch(cell, -1) {
		n, _ := strconv.ParseInt(strings.ReplaceAll(match[1], ",", ""), 10, 64)
		all = append(all, n*units[match[2]])
	}
	return all
}

func TestEachLimitIsTheCodesAndHasATest(t *testing.T) {
	code, proofs := readCode(t), readProofs(t)
	for _, row := range limitRow.FindAllStringSubmatch(read(t, "limits.md"), -1) {
		what, limit := row[1], row[2]
		if what == "What" || what == "---" {
			continue
		}
		proof, ok := proofs[what]
		if delete(proofs, what); !ok {
			t.Errorf("%q has no line of its own in testdata/limits.txt", what)
			continue
		}
		var values []int64
		for _, name := range proof.constants {
			value, ok := code.value(name)
			if !ok {
				t.Errorf("%q: the code has no constant %s", what, name)
			}
			values = append(values, value)
		}
		if !slices.Equal(figures(limit), values) {
			t.Errorf("%q: the page says %s, and the code %v", what, limit, values)
		}
		if !code.tests[proof.test] {
			t.Errorf("%q: there is no test %s", what, proof.test)
		}
	}
	if len(proofs) > 0 {
		t.Errorf("the page has no row for %q", slices.Sorted(maps.Keys(proofs)))
	}
}

func TestEachLimitThatAnErrorNamesIsInTheTable(t *testing.T) {
	var listed []string
	for _, proof := range readProofs(t) {
		listed = append(listed, proof.constants...)
	}
	refusals := readCode(t).refusals()
	if !slices.Contains(refusals, "host/entities.MaxChanges") {
		t.Errorf("a known limit is not among %v", refusals)
	}
	for _, name := range refusals {
		if !slices.Contains(listed, name) {
			t.Errorf("%s is refused with the code `limit`: give it a row in limits.md and testdata/limits.txt", name)
		}
	}
}
