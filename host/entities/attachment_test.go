package entities_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/entities"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

func attachStep(rest, want string) deskStep {
	return deskStep{tool: "write_attachment", args: `{"type":"customer","id":3,` + rest + `}`, want: want}
}

func (d *desk) attach(name string, content []byte) (id string) {
	d.tb.Helper()
	var written abi.Attachment
	d.Check(json.Unmarshal([]byte(d.as("ann").Call("write_attachment",
		fmt.Sprintf(`{"type":"customer","id":3,"name":%q,"content_base64":%q}`, name, base64.StdEncoding.EncodeToString(content)))), &written))
	return written.ID
}

func TestAttachments(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d := newDesk(t, engine, deskShop)
		read := deskStep{tool: "read_attachment", args: `{"id":"` + d.attach("a.txt", []byte("first")) + `"}`, want: `"text":"first"`}
		missing := deskStep{tool: read.tool, args: read.args, want: "not_found: no attachment"}
		d.play(missing.by("bob"))
		d.Grant("db", rights.Grant{Type: "customer", To: "bob", Can: rights.Read})
		d.Grant("db", rights.Grant{Type: "customer", To: "bob", Can: rights.Update, Where: "id = 1"})
		d.play(
			read.by("bob"),
			attachStep(`"name":"b","text":""`, "forbidden: you may not update customer 3").by("bob"),
			attachStep(`"name":"a.txt","text":"second"`, `"size":6`).kept("replaced"), missing,
			deskStep{tool: "get_entity", args: `{"type":"customer","id":3}`, want: `"name":"a.txt","mime_type":"text/plain","size":6`},
			undoOf("replaced", ""), read,
			attachStep(`"name":"a.txt","delete":true`, `"deleted":true`).kept("removed"), missing,
			deskStep{tool: "get_history", args: `{"change_id":"@removed"}`, want: `"op":"detach"…"name":"a.txt"`},
			undoOf("removed", ""), read,
			deskStep{args: `{"op":"delete","type":"customer","id":3}`, keep: "gone"}, missing,
			undoOf("gone", ""), read,
			attachStep(`"name":"z","delete":true`, "not_found: customer 3 has no attachment `z`"),
			attachStep(`"name":"../a","text":"a"`, "invalid: name is"),
			attachStep(`"name":"a"`, "invalid: give one of"),
			attachStep(`"name":"a","content_base64":"data:,"`, "invalid: content_base64 is not base64"),
			attachStep(`"name":"a","text":"a","mime_type":"text"`, "invalid: mime_type"),
			deskStep{args: `{"history":false,"changes":[{"op":"delete","type":"customer","id":3}]}`, sql: "SELECT count(*) FROM _cellarer_contents WHERE length(content) = 5", rows: "0"},
		)
		for i := range entities.MaxAttachments {
			d.must("ann", "write_attachment", fmt.Sprintf(`{"type":"customer","id":1,"name":"%d","text":""}`, i))
		}
		d.play(deskStep{tool: "write_attachment", args: `{"type":"customer","id":1,"name":"more","text":""}`, want: "limit: …delete one first"})
	})
}

func TestAttachmentsComeBackWhole(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d := newDesk(t, engine, deskShop)
		largest := bytes.Repeat([]byte{0x89, 0, 'P', 0xff}, entities.MaxAttachmentSize/4)
		for name, content := range map[string]func(mcp.Content) []byte{
			"a.png": func(part mcp.Content) []byte { return part.(*mcp.ImageContent).Data },
			"a.bin": func(part mcp.Content) []byte { return part.(*mcp.EmbeddedResource).Resource.Blob },
		} {
			result, err := d.as("ann").Session.CallTool(t.Context(), &mcp.CallToolParams{Name: "read_attachment", Arguments: abi.ReadAttachment{ID: d.attach(name, largest)}})
			d.Check(err)
			if len(result.Content) != 2 || !bytes.Equal(content(result.Content[1]), largest) {
				t.Errorf("%s came back as %.300s", name, fmt.Sprint(result.Content[0]))
			}
		}
		d.play(attachStep(`"name":"a","content_base64":"`+base64.StdEncoding.EncodeToString(append(largest, 0))+`"`, "limit: an attachment has 10 MB at most"))

		long, joined := strings.Repeat("ž\"\n€", 20_000), ""
		id := d.attach("long.txt", []byte(long))
		for offset := 0; offset > 0 || joined == ""; {
			var part abi.AttachmentContent
			d.Check(json.Unmarshal([]byte(d.as("ann").Call("read_attachment", fmt.Sprintf(`{"id":%q,"offset":%d}`, id, offset))), &part))
			joined, offset = joined+*part.Text, part.NextOffset
		}
		if joined != long {
			t.Errorf("the parts of a text of %d bytes have %d", len(long), len(joined))
		}
	})
}
