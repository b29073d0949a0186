package sheet

import (
	"io"
	"strings"
	"testing"
)

func TestASheetPastItsLastRowOrTextIsRefused(t *testing.T) {
	w, err := NewWorkbookWriter(io.Discard, "a")
	if err != nil {
		t.Fatal(err)
	}
	w.(*workbookWriter).rows = maxSheetRows - 1
	if last, next := w.Write(nil), w.Write(nil); last != nil || next == nil || !strings.Contains(next.Error(), "at most 1048576 rows") {
		t.Errorf("the last row: %v; the next: %v", last, next)
	}
	full := sharedStrings{ends: make([]uint32, maxSharedStrings)}
	if err := full.addNext(newElements(strings.NewReader("<si><t>a</t></si>"))); err == nil || !strings.Contains(err.Error(), "different texts") {
		t.Errorf("one text more: %v", err)
	}
}
