package app_test

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/host/web/app"
	"cellarer/host/web/screen"
	"cellarer/host/web/webtest"
)

func TestMain(m *testing.M) { webtest.Main(m) }

func TestEveryMessageIsTranslated(t *testing.T) { webtest.Translations(t, app.Bundle, screen.Bundle) }

// world is a host with the database `shop`, its admin ada, and the members anna and bob.
type world struct {
	*hosttest.Host

	t     *testing.T
	agent *hosttest.Client
}

func attached(t *testing.T, location string, writable bool) *world {
	t.Helper()
	h := hosttest.New(t)
	h.Attach("shop", location, writable)
	for _, name := range []string{"ada", "anna", "bob"} {
		h.AddMember(identity.Member{Database: "shop", Name: name, Admin: name == "ada"})
	}
	return &world{h, t, h.Client("shop", "ada")}
}

// catalog has a property of every type, and the product 1.
func catalog(t *testing.T, engine storetest.Engine) *world {
	t.Helper()
	w := attached(t, engine.New(t), true)
	design, err := os.ReadFile("testdata/catalog.json")
	w.Check(err)
	w.agent.Call("write_model", string(design))
	w.agent.Call("write_entities", `{"changes": [
		{"op": "create", "type": "maker", "values": {"name": "Oak & Sons"}},
		{"op": "create", "type": "maker", "values": {"name": "Žďár Joinery"}},
		{"op": "create", "type": "product", "values": {"name": "Stool", "maker": 1, "price": 1250.5, "stock": 4, "notes": "Three legs of ash"}}]}`)
	return w
}

func (w *world) visit(user string) *webtest.Visitor { return webtest.Visit(w.t, w.Host, user) }

func (w *world) browse(user string) *webtest.Browser {
	b := webtest.Open(w.t, w.Host)
	b.SignIn(user)
	return b
}

func (w *world) grant(entityType, to string, can rights.Actions) {
	w.Grant("shop", rights.Grant{Type: entityType, To: to, Can: can})
}

func (w *world) update(entityType string, id, values any) {
	w.t.Helper()
	if text, ok := values.(string); ok {
		values = json.RawMessage(text)
	}
	w.agent.Call("write_entities", screen.Spell(map[string]any{"changes": []any{map[string]any{"op": "update", "type": entityType, "id": id, "values": values}}}))
}

// holds fails the test unless an agent finds these values in an entity.
func (w *world) holds(entityType string, id any, values string) {
	w.t.Helper()
	var got struct{ Entity map[string]any }
	var want map[string]any
	w.Check(json.Unmarshal([]byte(w.agent.Call("get_entity", screen.Spell(map[string]any{"type": entityType, "id": id}))), &got))
	w.Check(json.Unmarshal([]byte(values), &want))
	for name, value := range want {
		if !reflect.DeepEqual(got.Entity[name], value) {
			w.t.Errorf("%s %v has %s = %s, want %s", entityType, id, name, screen.Spell(got.Entity[name]), screen.Spell(value))
		}
	}
}

// form is an entity's form as a browser without scripts holds it.
type form struct {
	url.Values

	t       *testing.T
	visitor *webtest.Visitor
	page    *webtest.Answer
	root    *html.Node
	action  string
	files   map[string][2]string
}

func open(t *testing.T, visitor *webtest.Visitor, path string) *form {
	t.Helper()
	return formIn(t, visitor, visitor.Get(path).Want(http.StatusOK))
}

func formIn(t *testing.T, visitor *webtest.Visitor, page *webtest.Answer) *form {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page.Body))
	if err != nil {
		t.Fatal(err)
	}
	f := &form{Values: url.Values{}, t: t, visitor: visitor, page: page, root: root, files: map[string][2]string{}}
	for n := range root.Descendants() {
		name, kind := attribute(n, "name"), attribute(n, "type")
		switch {
		case attribute(n, "id") == "entity":
			f.action = attribute(n, "action")
		case attribute(n, "form") != "entity" && name != "once" && name != "typed_in", has(n, "disabled"), kind == "file", kind == "checkbox" && !has(n, "checked"):
		case n.Data == "input":
			f.Add(name, attribute(n, "value"))
		case n.Data == "textarea":
			f.Add(name, strings.ReplaceAll(textIn(n), "\n", "\r\n"))
		case n.Data == "select":
			f.Add(name, "")
			for option := range n.Descendants() {
				if has(option, "selected") {
					f.Set(name, attribute(option, "value"))
				}
			}
		}
	}
	return f
}

func has(n *html.Node, name string) bool {
	for _, a := range n.Attr {
		if a.Key == name {
			return true
		}
	}
	return false
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func textIn(n *html.Node) (text string) {
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode {
			text += inner.Data
		}
	}
	return text
}

// with types into fields, given as a name and a text by turns.
func (f *form) with(pairs ...string) *form {
	for i := 0; i < len(pairs); i += 2 {
		f.Set(pairs[i], pairs[i+1])
	}
	return f
}

// send returns the form on the page that follows, which must have the status and the texts.
func (f *form) send(status int, texts ...string) *form {
	f.t.Helper()
	return formIn(f.t, f.visitor, upload(f.visitor, f.action, f.Values, f.files).Want(status, texts...))
}

func upload(visitor *webtest.Visitor, path string, fields url.Values, files map[string][2]string) *webtest.Answer {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for name, texts := range fields {
		for _, text := range texts {
			_ = parts.WriteField(name, text)
		}
	}
	for name, file := range files {
		content, _ := parts.CreateFormFile(name, file[0])
		_, _ = content.Write([]byte(file[1]))
	}
	_ = parts.Close()
	return visitor.Send(http.MethodPost, path, parts.FormDataContentType(), &body)
}

// blames fails the test unless the error beside a property's field has the text.
func (f *form) blames(property, text string) *form {
	f.t.Helper()
	for n := range f.root.Descendants() {
		if attribute(n, "id") == "field-"+property+"-error" && strings.Contains(textIn(n), text) {
			return f
		}
	}
	f.t.Fatalf("no error %q beside %s: %s", text, property, f.page.Text())
	return nil
}

// shows fails the test unless the fields hold the texts, given as a name and a text by turns.
func (f *form) shows(pairs ...string) *form {
	f.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := f.Get(pairs[i]); got != pairs[i+1] {
			f.t.Errorf("%s holds %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
	return f
}

func picture(width, height int) []byte {
	canvas := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range canvas.Pix {
		canvas.Pix[i] = []byte{byte(i / 4 % width * 255 / width), 150, 200, 255}[i%4]
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, canvas)
	return encoded.Bytes()
}
