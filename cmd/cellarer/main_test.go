package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"cellarer/host/sandbox/sandboxtest"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cellarer": main})
}

// TestScripts runs the transcripts in testdata, in which every `exec cellarer`
// is a process of its own. Beside testscript's commands they have:
//
//	sqlite FILE SCRIPT     make a SQLite database from a file of SQL
//	start ARG...           run `cellarer ARG...` as a server; its welcome is stdout, its address $URL
//	interrupt              stop that server, which must end in good order
//	mcp DB TOKEN TOOL JSON call a tool over HTTP; stdout is the status and the body
//	browse URL [FORM]      open a page, or post a form to it, keeping cookies; stdout is the status, the path and the body
//	capture VAR REGEXP     set VAR to the first match in stdout
//	private PATH...        all that is at or under each path must be closed to other users
func TestScripts(t *testing.T) {
	t.Parallel()
	cache := sandboxtest.CacheDir(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("CELLARER_HOME", home)
			env.Values[serverKey{}] = &scriptServer{}
			if err := os.Mkdir(home, 0o700); err != nil {
				return err
			}
			_ = os.Symlink(cache, filepath.Join(home, "cache")) // without it, modules are only compiled again
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"sqlite": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(store.CreateFile(ts.MkAbs(args[0])))
				db := storetest.Connect(t, ts.MkAbs(args[0]))
				defer db.Close()
				_, err := db.ExecContext(context.Background(), ts.ReadFile(args[1]))
				ts.Check(err)
			},
			"start": startServer, "interrupt": stopServer, "mcp": callOverHTTP, "browse": browse, "capture": capture, "private": wantPrivate,
		},
	})
}

type serverKey struct{}

type scriptServer struct {
	process *exec.Cmd
	browser http.Client
}

func serverOf(ts *testscript.TestScript) *scriptServer { return ts.Value(serverKey{}).(*scriptServer) }

func startServer(ts *testscript.TestScript, _ bool, args []string) {
	process := exec.CommandContext(context.Background(), "cellarer", append(args, "--listen", "127.0.0.1:0")...)
	process.Dir, process.Env, process.Stderr = ts.MkAbs("."), append(os.Environ(), "CELLARER_HOME="+ts.Getenv("CELLARER_HOME")), os.Stderr
	output, err := process.StdoutPipe()
	ts.Check(err)
	ts.Check(process.Start())
	serverOf(ts).process = process
	ts.Defer(func() { _, _ = process.Process.Kill(), process.Wait() }) // both fail after a stop
	var welcome string
	for lines := bufio.NewScanner(output); !strings.Contains(welcome, "Ctrl+C"); welcome += lines.Text() + "\n" {
		if !lines.Scan() {
			ts.Fatalf("the server ended after saying:\n%s", welcome)
		}
	}
	ts.Setenv("URL", regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(welcome))
	fmt.Fprint(ts.Stdout(), welcome)
}

func stopServer(ts *testscript.TestScript, _ bool, _ []string) {
	process := serverOf(ts).process
	if runtime.GOOS == "windows" { // which cannot interrupt one process
		_, _ = process.Process.Kill(), process.Wait()
		return
	}
	ts.Check(process.Process.Signal(os.Interrupt))
	ts.Check(process.Wait())
}

func callOverHTTP(ts *testscript.TestScript, _ bool, args []string) {
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, args[2], args[3])
	req, err := http.NewRequestWithContext(context.Background(), http.MethodPost, ts.Getenv("URL")+"/"+args[0], strings.NewReader(body))
	ts.Check(err)
	req.Header.Set("Content-Type", "application/json")
	if args[1] != "" {
		req.Header.Set("Authorization", "Bearer "+args[1])
	}
	resp, err := http.DefaultClient.Do(req)
	ts.Check(err)
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	ts.Check(err)
	fmt.Fprintf(ts.Stdout(), "%d %s\n", resp.StatusCode, answer)
}

func browse(ts *testscript.TestScript, _ bool, args []string) {
	browser, method, form := &serverOf(ts).browser, http.MethodGet, ""
	if browser.Jar == nil {
		browser.Jar, _ = cookiejar.New(nil) // it never fails
	}
	if len(args) > 1 {
		method, form = http.MethodPost, args[1]
	}
	req, err := http.NewRequestWithContext(context.Background(), method, args[0], strings.NewReader(form))
	ts.Check(err)
	req.Header = http.Header{"Accept": {"text/html"}, "Content-Type": {"application/x-www-form-urlencoded"}}
	resp, err := browser.Do(req)
	ts.Check(err)
	defer resp.Body.Close()
	page, err := io.ReadAll(resp.Body)
	ts.Check(err)
	fmt.Fprintf(ts.Stdout(), "%d %s\n%s", resp.StatusCode, resp.Request.URL.RequestURI(), page)
}

func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s in stdout", args[1])
	}
	ts.Setenv(args[0], match[len(match)-1])
}
