package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"cellarer/host/entities"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/host/web/webtest"
	"cellarer/sdk/abi"
)

// These are the refusals of docs/limits.md that no test nearer to their code has.

// many joins n items with commas, and writes each one's number for # in it.
func many(n int, item string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return strings.Join(items, ",")
}

func long(n int) string { return strings.Repeat("x", n) }

func wantRefusal(t *testing.T, c *hosttest.Client, tool, args string, code abi.Code, words string) {
	t.Helper()
	if _, err := c.Try(tool, args); err == nil || err.Code != code || !strings.Contains(err.Error(), words) || len(err.Error()) > 2000 {
		t.Errorf("%s %.100s: got %.300v, want %s with %q", tool, args, fmt.Sprintf("%#v", err), code, words)
	}
}

// announce sends the head of a request whose body never comes.
func (s *shop) announce(path string, size int, headers string) int {
	s.t.Helper()
	return s.wire().send(fmt.Sprintf("POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n%s\r\n", path, size, headers))
}

// cookie is the header of somebody who is signed in.
func (s *shop) cookie(user string) string {
	s.t.Helper()
	address, err := url.Parse(s.URL)
	s.Check(err)
	return "Cookie: " + webtest.Visit(s.t, s.Host, user).Client.Jar.Cookies(address)[0].String() + "\r\n"
}

func TestARequestPastALimitIsRefusedUnread(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	token := s.Token("shop", identity.Administrator, readWrite)
	if status := s.announce("/shop", server.MaxRequestBytes+1, "Authorization: Bearer "+token+"\r\n"); status != http.StatusRequestEntityTooLarge {
		t.Errorf("a large body: %d", status)
	}
	s.post("/shop", token, "", "X-Padding", long(70<<10)).want(t, http.StatusRequestHeaderFieldsTooLarge)
	deep := strings.Repeat("[", 4<<20) + strings.Repeat("]", 4<<20)
	s.post("/shop", token, callOf("search_entities", `{"type":"item","params":{"a":`+deep+`}}`)).want(t, http.StatusBadRequest, `"code":"invalid"`)
}

func TestAnUploadPastALimitIsRefusedUnread(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	cookie := s.cookie("jane")
	for path, limit := range map[string]int{"/shop/types/item/1/attachments": 40 << 20, "/shop/types/item/import": 20 << 20} {
		if status := s.announce(path, limit+1, cookie); status != http.StatusRequestEntityTooLarge {
			t.Errorf("%s: %d", path, status)
		}
	}
}

func TestACallPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	c := s.Client("shop", identity.Administrator)
	c.Call("write_model", `{"create":[{"kind":"property","set":{"entity_type":"item","name":"title","type":"text","multilingual":true}}]}`)
	for _, place := range [][2]string{{"search", "props"}, {"search", "sort"}, {"aggregate", "group_by"}, {"aggregate", "measures"}} {
		wantRefusal(t, c, place[0]+"_entities", `{"type":"item","`+place[1]+`":[`+many(501, `"id + #"`)+`]}`, abi.CodeLimit, "more than 500 items")
	}
	var languages []string
	for i := range 101 {
		languages = append(languages, fmt.Sprintf(`"%c%c":"a"`, 'a'+i/26, 'a'+i%26))
	}
	update := func(values string) string {
		return `"changes":[{"op":"update","type":"item","id":1,"values":{` + values + `}}]`
	}
	wantRefusal(t, c, "search_entities", `{"type":"item","query":"`+many(33, "w#")+`"}`, abi.CodeLimit, "32 words")
	wantRefusal(t, c, "search_entities", `{"type":"item","query":"`+long(201)+`"}`, abi.CodeLimit, "200")
	wantRefusal(t, c, "delete_entities", `{"type":"item","ids":[`+many(10_001, "#")+`]}`, abi.CodeLimit, "10000 ids")
	wantRefusal(t, c, "write_entities", `{`+update(`"name":"a"`)+`,"idempotency_key":"`+long(201)+`"}`, abi.CodeInvalid, "200")
	wantRefusal(t, c, "write_entities", `{`+update(`"title":{`+strings.Join(languages, ",")+`}`)+`}`, abi.CodeLimit, "100 languages")
	wantRefusal(t, c, "write_attachment", `{"type":"item","id":1,"text":"a","name":"`+long(256)+`"}`, abi.CodeInvalid, "255")

	c.Call("share_entity", `{"type":"item","id":1,"sharing":"domain"}`)
	record, err := store.FindDatabase(t.Context(), s.Catalog.DB, "shop")
	s.Check(err)
	storetest.Exec(t, record.Location, `CREATE TEMP TABLE more AS SELECT s.* FROM _cellarer_shares s, json_each('[`+many(499, "#")+`]');
		UPDATE more SET who = 'group:g' || rowid; INSERT INTO _cellarer_shares SELECT * FROM more`)
	wantRefusal(t, c, "share_entity", `{"type":"item","id":1,"with":"jane","level":"viewer"}`, abi.CodeLimit, "500 shares")
}

func TestAChangeOfTooMuchDataIsRefused(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	// A column that is added later has its default in every row, and takes no room in the file.
	s.Attach("wide", storetest.SQLite.New(t, fmt.Sprintf(`CREATE TABLE t (id INTEGER PRIMARY KEY);
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < %d) INSERT INTO t SELECT i FROM n;
		ALTER TABLE t ADD body TEXT DEFAULT '%s'`, entities.MaxHeld>>16, long(1<<16))), true)
	wantRefusal(t, s.Client("wide", identity.Administrator), "delete_entities", `{"type":"t","filter":"true","dry_run":true}`, abi.CodeLimit, "more than 256 M")
}

func TestAModelPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	c := newShop(t).Client("shop", identity.Administrator)
	const (
		page     = `{"kind":"view_page","set":{"name":"p"}},`
		property = `{"kind":"property","set":{"entity_type":"item",`
	)
	nested := page + `{"kind":"control","set":{"view_page":"p","type":"section","name":"s0"}}`
	for i := range 9 {
		nested += fmt.Sprintf(`,{"kind":"control","set":{"view_page":"p","type":"section","name":"s%d","parent":"s%d"}}`, i+1, i)
	}
	for _, past := range []struct {
		items string
		code  abi.Code
		words string
	}{
		{many(25_001, `{"kind":"app"}`), abi.CodeLimit, "25000 at most"},
		{`{"kind":"app","set":{"name":"a","label":"` + long(201) + `"}}`, abi.CodeLimit, "200 characters"},
		{`{"kind":"app","set":{"name":"a","description":"` + long(4001) + `"}}`, abi.CodeLimit, "4000 characters"},
		{page + many(1001, `{"kind":"control","set":{"view_page":"p","name":"c#","type":"text","text":"a"}}`), abi.CodeLimit, "1000 controls"},
		{nested, abi.CodeInvalid, "more than 8 deep"},
		{property + `"name":"c","type":"choice","choices":[` + many(1001, `"c#"`) + `]}}`, abi.CodeInvalid, "1000 choices"},
		{many(101, property+`"name":"f#","type":"formula","formula":"id + #"}}`), abi.CodeInvalid, "100 formulas"},
		{`{"kind":"query","set":{"name":"q","entity_type":"item","params":[` + many(51, `{"name":"p#"}`) + `]}}`, abi.CodeInvalid, "50 parameters"},
	} {
		wantRefusal(t, c, "write_model", `{"create":[`+past.items+`]}`, past.code, past.words)
	}
}

func TestAnAccountPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	add := func(member identity.Member) error {
		member.Database = "shop"
		return s.Identity.AddMember(t.Context(), identity.Operator, member, nil)
	}
	for i := range 100 {
		s.ConnectApp("shop", "jane", fmt.Sprint("app", i), readWrite)
	}
	_, oneMore := s.Identity.Connect(t.Context(), identity.Connection{Database: "shop", User: "jane", ClientID: "more", Scopes: readWrite}, identity.Visitor{})
	for words, err := range map[string]error{
		"128":                add(identity.Member{Name: long(129)}),
		"at most 1024":       add(identity.Member{Name: "bob", Attrs: map[string]string{"a": long(1025)}}),
		"100 connected apps": oneMore,
	} {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
