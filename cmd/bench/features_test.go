//go:build unix

package main

import (
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/web/webtest"
)

var binaryFlag = flag.String("binary", "", "the cellarer binary whose commands are measured (default: built from this module)")

// feature is one thing that a user does. It fails the benchmark if it is refused.
type feature struct {
	name string
	do   func(*testing.B, *clinic)
}

// BenchmarkFeatures times each feature in a clinic and in one ten times as large
// in every way. The growth of its CPU time should be near 1 for work on one
// thing, and near 10 for work on all. Run it with -benchtime 1x.
func BenchmarkFeatures(b *testing.B) {
	needBinary(b)
	small, large := newClinic(b, 1), newClinic(b, 10)
	for _, f := range features() {
		b.Run(f.name, func(b *testing.B) {
			smallTime, smallCPU := f.quickest(b, small)
			largeTime, largeCPU := f.quickest(b, large)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(smallTime.Seconds()*1000, "ms-small")
			b.ReportMetric(largeTime.Seconds()*1000, "ms-large")
			b.ReportMetric(largeCPU.Seconds()*1000, "cpu-ms-large")
			b.ReportMetric(largeCPU.Seconds()/smallCPU.Seconds(), "growth")
		})
	}
}

// BenchmarkFirstScript saves a script in a new home, which compiles the interpreter.
func BenchmarkFirstScript(b *testing.B) {
	needBinary(b)
	for b.Loop() {
		b.StopTimer()
		c := cellarer{*binaryFlag, b.TempDir()}
		create := func(item string) []string {
			return []string{"call", "new", "write_model", `{"create":[` + item + `]}`, "--as", identity.Administrator}
		}
		_, err := c.run(b.Context(), []string{"db", "create", "new"}, create(`{"kind":"entity_type","set":{"name":"note"}}`))
		if b.StartTimer(); err == nil {
			_, err = c.run(b.Context(), create(`{"kind":"script","set":{"entity_type":"note","event":"before_save","source":"entity.id"}}`))
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func needBinary(b *testing.B) {
	if *binaryFlag != "" {
		return
	}
	built, err := buildCellarer(b.Context(), b.TempDir())
	if err != nil {
		b.Fatal(err)
	}
	*binaryFlag = built
	b.Cleanup(func() { *binaryFlag = "" })
}

// quickest returns the least of several runs' times, which a busy machine changes least.
func (f feature) quickest(b *testing.B, c *clinic) (elapsed, cpu time.Duration) {
	elapsed, cpu = time.Hour, time.Hour
	for runs, began := 0, time.Now(); runs < 2 || runs < 20 && time.Since(began) < 100*time.Millisecond; runs++ {
		start, spent := time.Now(), cpuTime()
		f.do(b, c)
		elapsed, cpu = min(elapsed, time.Since(start)), min(cpu, cpuTime()-spent)
	}
	return elapsed, cpu
}

// cpuTime is what this process and the commands that it has run have spent.
func cpuTime() (spent time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // it fails only for a wrong argument
		spent += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return spent
}

func features() []feature {
	return []feature{
		{"mcp/tools_list", func(_ *testing.B, c *clinic) { c.member.Tools() }},
		{"mcp/schema_resource", func(b *testing.B, c *clinic) {
			_, err := c.admin.Session.ReadResource(b.Context(), &mcp.ReadResourceParams{URI: "cellarer://schema"})
			c.Check(err)
		}},
		{"mcp/connect", func(_ *testing.B, c *clinic) { c.Check(c.Connect("clinic", c.token).Session.Close()) }},
		asAdmin("list_entity_types", "", `{}`),
		asMember("list_entity_types", "", `{}`),
		asAdmin("get_entity_type", "referred_to", `{"name":"patient"}`),
		asMember("get_entity_type", "wide", `{"name":"survey"}`),
		asAdmin("get_entity", "attachments", `{"type":"patient","id":"1"}`),
		asMember("get_entity", "references", `{"type":"visit","id":"20"}`),
		asMember("get_entity", "children", `{"type":"patient","id":"1","props":["(sum(fee) from visit) as paid"]}`),
		asMember("get_entity", "wide", `{"type":"survey","id":"1"}`),
		asMember("search_entities", "", `{"type":"patient"}`),
		asMember("search_entities", "wide", `{"type":"survey","limit":2}`),
		asAdmin("search_entities", "sorted", `{"type":"visit","sort":["at desc"]}`),
		asAdmin("search_entities", "every_type", `{"query":"entry 7"}`),
		{"mcp/admin/search_entities/long_list", func(_ *testing.B, c *clinic) {
			c.admin.Call("search_entities", `{"type":"visit","filter":"id in (:ids)","params":{"ids":[`+each(100*c.size, ",", "1#")+`]}}`)
		}},
		asMember("aggregate_entities", "", `{"type":"visit","group_by":["kind"],"measures":["avg(fee)"]}`),
		asAdmin("aggregate_entities", "many_groups", `{"type":"visit","group_by":["patient_id"],"measures":["sum(fee) as paid"],"sort":["paid desc"],"limit":10}`),
		asMember("explain_access", "", `{"type":"patient","id":"1"}`),
		asAdmin("get_history", "entity", `{"type":"visit","id":"7"}`),
		asAdmin("get_history", "actor", `{"actor":"nurse"}`),
		asAdmin("get_history", "since", `{"since":"2999-01-01"}`),
		asMember("get_history", "", `{"newest_first":true}`),
		asMember("run_query", "list", `{}`),
		asMember("run_query", "", `{"name":"query_0","params":{"p":1}}`),
		asAdmin("get_model", "", `{}`),
		asAdmin("get_model", "type", `{"type":"patient"}`),
		asAdmin("get_model", "ddl", `{"view":"ddl"}`),
		asAdmin("get_model", "groups", `{"view":"groups"}`),
		asAdmin("get_model", "used_by", `{"used_by":"visit.fee"}`),
		asAdmin("get_insight", "usage", `{"view":"usage"}`),
		asAdmin("get_insight", "counts", `{"view":"counts"}`),
		asAdmin("get_insight", "indexes", `{"view":"indexes"}`),
		asMember("search_docs", "", fmt.Sprintf(`{"query":"%s %s"}`, word(40), word(400))),
		asMember("get_doc", "list", `{"collection":"guides"}`),
		asMember("get_doc", "", `{"collection":"guides","path":"guide-7.md"}`),
		asMember("tool_0", "plugin", `{}`),
		{"mcp/member/read_attachment", func(_ *testing.B, c *clinic) { c.member.Call("read_attachment", `{"id":"`+c.attachment+`"}`) }},
		asAdmin("write_entities", "script", `{"changes":[{"op":"update","type":"register_0","id":"1","set":{"amount":"coalesce(amount, 0) + 1"}}]}`),
		thenCall("a_token", func(c *clinic) { c.Token("clinic", "member_0", identity.ScopeRead) }),
		thenCall("a_grant", func(c *clinic) {
			c.Grant("clinic", rights.Grant{Type: "ward", To: "member_0", Can: rights.Read, Where: fmt.Sprint("id < ", time.Now().UnixMicro())})
		}),
		thenCall("a_share", func(c *clinic) {
			for _, level := range []string{"viewer", "none"} {
				c.admin.Call("share_entity", `{"type":"patient","id":"2","with":"member_0","level":"`+level+`"}`)
			}
		}),
		thenCall("a_label", func(c *clinic) {
			c.admin.Call("rename", fmt.Sprintf(`{"kind":"property","id":"ward.name","label":"%d"}`, time.Now().UnixMicro()))
		}),

		api(http.MethodGet, "openapi.json"),
		api(http.MethodPost, "tool_0"),
		{"stdio/start_and_call", func(b *testing.B, c *clinic) {
			command := exec.CommandContext(b.Context(), *binaryFlag, "--home", c.Home, "stdio", "clinic", "--as", "nurse")
			client := hosttest.Dial(b, &mcp.CommandTransport{Command: command}, "", nil)
			client.Call("get_entity", `{"type":"ward","id":"1"}`)
			c.Check(client.Session.Close())
		}},

		{"web/sign_in", func(b *testing.B, c *clinic) {
			webtest.Visit(b, c.Host, "").Post("/signin", url.Values{"user": {"nurse"}, "password": {clinicPassword}}).Want(http.StatusOK, "nurse")
		}},
		staffPage("/account"), staffPage("/clinic"), staffPage("/clinic/types/patient"), staffPage("/clinic/types/patient/1"),
		staffPage("/clinic/types/survey"), staffPage("/clinic/types/survey/1"), staffPage("/clinic/pages/page_0"),
		adminPage("/clinic"), adminPage("/clinic/search?q=entry+7"), adminPage("/clinic/types/ward"), adminPage("/clinic/types/patient/1"),
		adminPage("/clinic/types/visit/7/history"), adminPage("/clinic/pages/page_0"),
		adminPage("/admin"), adminPage("/admin/tokens"), adminPage("/admin/audit"), adminPage("/admin/docs"),
		adminPage("/clinic/admin/members"), adminPage("/clinic/admin/members/nurse"), adminPage("/clinic/admin/groups"), adminPage("/clinic/admin/groups/team_0"),
		adminPage("/clinic/admin/grants"), adminPage("/clinic/admin/add-grant"), adminPage("/clinic/admin/rights-groups"), adminPage("/clinic/admin/rules"),
		adminPage("/clinic/admin/access"), adminPage("/clinic/admin/usage"), adminPage("/clinic/admin/changes"), adminPage("/clinic/admin/plugins"),
		adminPage("/clinic/admin/audit?user=member_0"),

		command("version"), command("db list"), command("user list clinic"), command("token list clinic"), command("rights list clinic"),
		command("plugin list"), command("docs list"), command("docs search " + word(40)), command("audit clinic --user member_0"),
		command("call clinic list_entity_types --as nurse"), command("model export clinic"), command("doctor"),
		command("backup NEW"), command("db backup clinic FILE"), command("db restore copy FILE --replace"),
	}
}

func asAdmin(tool, variant, args string) feature {
	return feature{filepath.Join("mcp/admin", tool, variant), func(_ *testing.B, c *clinic) { c.admin.Call(tool, args) }}
}

func asMember(tool, variant, args string) feature {
	return feature{filepath.Join("mcp/member", tool, variant), func(_ *testing.B, c *clinic) { c.member.Call(tool, args) }}
}

// thenCall times a change with the next call, which finds its caches out of date.
func thenCall(name string, change func(*clinic)) feature {
	return feature{"change/" + name, func(_ *testing.B, c *clinic) {
		change(c)
		c.member.Call("get_entity", `{"type":"patient","id":"1"}`)
	}}
}

func api(method, name string) feature {
	return feature{"api/" + name, func(b *testing.B, c *clinic) {
		v := webtest.Visit(b, c.Host, "")
		v.Header.Set("Authorization", "Bearer "+c.token)
		wantOK(b, v.Send(method, "/clinic/api/"+name, "", nil))
	}}
}

func adminPage(path string) feature {
	return feature{"web/admin" + path, func(b *testing.B, c *clinic) { wantOK(b, c.operator.Get(path)) }}
}

func staffPage(path string) feature {
	return feature{"web/member" + path, func(b *testing.B, c *clinic) { wantOK(b, c.staff.Get(path)) }}
}

func wantOK(b *testing.B, got *webtest.Answer) {
	if got.Status != http.StatusOK || strings.Contains(got.Body, "view-problem") {
		b.Fatalf("%s has the status %d: %.500s", got.Path, got.Status, got.Text())
	}
}

// command runs the binary. FILE is the same file each time, and NEW is another.
func command(line string) feature {
	return feature{"command/" + line, func(b *testing.B, c *clinic) {
		files := strings.NewReplacer("FILE", filepath.Join(c.scratch, "clinic.backup"), "NEW", filepath.Join(b.TempDir(), "new.backup"))
		if _, err := (cellarer{*binaryFlag, c.Home}).run(b.Context(), strings.Fields(files.Replace(line))); err != nil {
			b.Fatal(err)
		}
	}}
}
