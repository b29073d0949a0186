package sandbox

import (
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualGivesEveryImportWithItsSignature(t *testing.T) {
	page, err := os.ReadFile("../../docs/abi.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## Imports")
	letters := strings.NewReplacer("i32", "i", "f64", "F", ")", ":")
	documented, offered := map[string]string{}, map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\| `(\\(.*?)` \\|").FindAllStringSubmatch(section, -1) {
		documented[row[1]] = letters.Replace(strings.Join(regexp.MustCompile(`[if]\d\d|\)`).FindAllString(row[2], -1), ""))
	}
	for name, f := range cellarerImports {
		offered[name] = f.signature
	}
	if !maps.Equal(documented, offered) {
		t.Errorf("the manual has %v, and the sandbox %v", documented, offered)
	}
}
