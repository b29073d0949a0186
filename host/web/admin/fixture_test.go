package admin_test

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/store/storetest"
	"cellarer/host/web/account"
	"cellarer/host/web/admin"
	"cellarer/host/web/webtest"
)

func TestMain(m *testing.M) { webtest.Main(m) }

func TestEveryMessageIsTranslated(t *testing.T) {
	webtest.Translations(t, admin.Bundle, account.Bundle)
}

const (
	ok      = http.StatusOK
	refused = http.StatusUnprocessableEntity
)

const schema = `
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, owner TEXT, email TEXT, api_key TEXT);
CREATE TABLE note (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customer (id), body TEXT);
INSERT INTO customer VALUES (1, 'Alder', 'jane', 'a@example.com', 'k1'), (2, 'Birch', 'bob', 'b@example.com', 'k2');`

// office has the database shop with its admin ada and the members jane and
// bob, and the database rival with its admin rex and bob.
type office struct {
	*hosttest.Host

	t         *testing.T
	source    string
	ada, root *webtest.Visitor
}

func newOffice(t *testing.T) *office { return newOfficeOn(t, storetest.SQLite) }

func newOfficeOn(t *testing.T, engine storetest.Engine) *office {
	t.Helper()
	o := &office{Host: hosttest.New(t), t: t, source: engine.New(t, schema)}
	o.Attach("shop", o.source, true)
	o.Create("rival")
	for _, member := range []identity.Member{
		{Database: "shop", Name: "ada", Admin: true}, {Database: "shop", Name: "jane", Groups: []string{"sales"}}, {Database: "shop", Name: "bob"},
		{Database: "rival", Name: "rex", Admin: true}, {Database: "rival", Name: "bob"},
	} {
		o.AddMember(member)
	}
	o.ada, o.root = o.visit("ada"), o.visit(identity.Administrator)
	return o
}

func (o *office) visit(user string) *webtest.Visitor { return webtest.Visit(o.t, o.Host, user) }

// form makes one of names and values in turn.
func form(pairs ...string) url.Values {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Add(pairs[i], pairs[i+1])
	}
	return values
}

// customers returns what a member's agent finds, or why it finds nothing.
func (o *office) customers(user string) string {
	found, err := o.Client("shop", user).Try("search_entities", `{"type": "customer"}`)
	if err != nil {
		return string(err.Code)
	}
	return found
}

// plugin returns a script whose one tool, NAME_tool, logs and answers with its version and setting.
func plugin(name, version, capabilities string) []byte {
	return fmt.Appendf(nil, `cellarer.plugin({name: %[1]q, version: %[2]q, description: "Reminds customers of what they owe.", capabilities: %[3]s,
		settings: [{name: "currency", description: "The currency of the amounts.", default: "EUR"}]});
	cellarer.tool({name: "%[1]s_tool", description: "Lists what is overdue."}, () => {
		console.log("called by " + cellarer.caller.user);
		return {version: %[2]q, currency: cellarer.settings.currency};
	});`, name, version, capabilities)
}

const (
	reads    = `{"data:read": ["customer"]}`
	writes   = `{"data:read": ["customer"], "data:write": ["note"]}`
	requests = `{"http": ["billing.example.com"], "secrets": ["api_key"]}`
)

func (o *office) upload(v *webtest.Visitor, path string, content []byte, approval string) *webtest.Answer {
	o.t.Helper()
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	file, err := parts.CreateFormFile("file", "plugin.js")
	o.Check(err)
	_, err = file.Write(content)
	o.Check(err)
	o.Check(parts.WriteField("approve", approval))
	o.Check(parts.Close())
	return v.Send(http.MethodPost, path, parts.FormDataContentType(), &body)
}

const approvalPattern = `name="approve" value="([^"]+)"`

func (o *office) handbook() string {
	folder := o.t.TempDir()
	o.Check(os.WriteFile(filepath.Join(folder, "refunds.md"), []byte("# Refunds\n\nA refund needs a zeppelin receipt.\n"), 0o600))
	return folder
}
