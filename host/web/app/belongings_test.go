package app_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/host/web/webtest"
)

// found returns the first group of a pattern in a page.
func found(t *testing.T, page *webtest.Answer, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(page.Body)
	if match == nil {
		t.Fatalf("no %s in %s", pattern, page.Text())
	}
	return match[1]
}

func TestAnAttachmentNeverOpensAsAPage(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	ada := w.visit("ada")
	for _, c := range []struct{ name, content, kind string }{
		{"page.html", "<!doctype html><script>alert(1)</script>" + strings.Repeat("ž", 40_000), "application/octet-stream"},
		{"drawing.svg", `<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>`, "application/octet-stream"},
		{"false ž.png", "<html>", "application/octet-stream"},
		{"empty.txt", "", "application/octet-stream"},
		{"true.png", string(picture(4, 4)), "image/png"},
	} {
		page := upload(ada, stool+"/attachments", nil, map[string][2]string{"file": {c.name, c.content}}).Want(ok, "1 file attached.", c.name)
		path := found(t, page, `href="(/shop/attachments/[^"]+)"`)
		file := ada.Get(path)
		saved := strings.HasPrefix(file.Header.Get("Content-Disposition"), "attachment;")
		if file.Body != c.content || file.Header.Get("Content-Type") != c.kind || saved == (c.kind == "image/png") ||
			!strings.HasPrefix(file.Header.Get("Content-Security-Policy"), "sandbox;") || file.Header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s came as %d bytes with %v", c.name, len(file.Body), file.Header)
		}
		w.visit("anna").Get(path).Want(http.StatusNotFound)
		ada.Post(stool+"/attachments", url.Values{"remove": {c.name}}).Want(ok, "has been deleted", "File removed")
	}
	upload(ada, stool+"/attachments", nil, map[string][2]string{"file": {"big.bin", strings.Repeat("x", 10<<20+1)}}).Want(ok, "“big.bin” was not attached.", "10 MB")
}

func TestSharingAnEntity(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	ada, anna := w.visit("ada"), w.visit("anna")
	ada.Post(stool+"/shares", url.Values{"with": {"nobody"}, "level": {"viewer"}}).Want(ok, "nobody").Lacks("has been changed")
	ada.Post(stool+"/shares", url.Values{"with": {"anna"}, "level": {"editor"}}).Want(ok, "anna Can edit", "Shared")
	open(t, anna, stool).with("f.stock", "5").send(ok, "Saved.").page.Lacks("Sharing")
	anna.Post(stool+"/shares", url.Values{"with": {"bob"}, "level": {"owner"}}).Want(ok, "Only an admin or the entity's owner")
	ada.Post(stool+"/shares", url.Values{"with": {"anna"}, "remove": {"yes"}}).Want(ok, "Share removed")
	anna.Get(stool).Want(http.StatusNotFound)
}

const newestChange = `name="change" value="([^"]+)"`

func TestUndoingFromTheHistory(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := catalog(t, engine)
		ada := w.visit("ada")
		creation := found(t, ada.Get(stool), newestChange)
		page := open(t, ada, stool).with("f.maker", "2", "f.price", "3").send(ok, "Maker Oak & Sons → Žďár Joinery", "Price 1,250.50 → 3.00").page
		ada.Post(stool+"/undo", url.Values{"change": {found(t, page, newestChange)}}).Want(ok, "has been undone", "Undone", "By undoing")
		w.holds("product", 1, `{"maker": 1, "price": 1250.5}`)

		page = ada.Post(stool, url.Values{"action": {"delete"}}).Want(ok, "“Stool” has been deleted.", "History")
		ada.Get(stool).Want(http.StatusNotFound)
		if back := ada.Post(stool+"/undo", url.Values{"change": {found(t, page, newestChange)}, "next": {page.Path}}); back.Want(ok, "Stool").Path != stool {
			t.Errorf("bringing it back led to %s", back.Path)
		}

		// The agent made the makers in the same change.
		ada.Post(stool+"/undo", url.Values{"change": {creation}}).Want(ok, "Undo the whole change?", "To be deleted 3")
		w.holds("maker", 1, `{"name": "Oak & Sons"}`)
		ada.Post(stool+"/undo", url.Values{"change": {creation}, "confirmed": {"yes"}}).Want(ok, "has been undone")
		ada.Get("/shop/types/maker/1").Want(http.StatusNotFound)
	})
}

func TestAChangeWhoseUndoWasUndoneCanBeUndoneAgain(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	ada := w.visit("ada")
	w.update("product", 1, `{"stock": 5}`)
	change := found(t, ada.Get(stool), newestChange)
	for range 2 {
		ada.Post(stool+"/undo", url.Values{"change": {found(t, ada.Get(stool), newestChange)}}).Want(ok, "has been undone")
	}
	if page := ada.Get(stool + "/history"); !strings.Contains(page.Body, `value="`+change+`"`) {
		t.Errorf("it is not offered: %s", page.Text())
	}
}

func TestUndoIsOfferedOnlyToThoseWhoMayUndo(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	w.grant("maker", "anna", rights.Read|rights.Create|rights.Update)
	w.update("maker", 1, `{"name": "Ash & Sons"}`)
	anna := w.visit("anna")
	offers := func(want bool, path, what string) {
		t.Helper()
		for _, path := range []string{path, path + "/history"} {
			if page := anna.Get(path).Want(ok, "Created"); strings.Contains(page.Body, `name="change"`) != want {
				t.Errorf("%s offers to undo %s: %t", path, what, !want)
			}
		}
	}
	offers(false, "/shop/types/maker/1", "another's change")
	open(t, anna, "/shop/types/maker/1").with("f.name", "Elm & Sons").send(ok, "Saved.")
	offers(true, "/shop/types/maker/1", "her own change")

	w.Client("shop", "anna").Call("write_entities", `{"changes": [{"op": "create", "type": "maker", "values": {"name": "Yew"}}]}`)
	offers(false, "/shop/types/maker/3", "the creation of what she may not delete")
	w.grant("maker", "anna", rights.Read|rights.Delete)
	offers(true, "/shop/types/maker/3", "the creation of what she may delete")
}

func TestADeletionThatIsRefusedSaysWhy(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	open(t, w.visit("ada"), "/shop/types/maker/1").with("f.name", "Typed", "action", "delete").send(http.StatusConflict, "in use in Product").shows("f.name", "Typed")
}
