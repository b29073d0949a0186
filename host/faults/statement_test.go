package faults

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"cellarer/host/store/storetest"
)

// unsure is in the error of a write that may have been kept.
const unsure = "may have been kept"

// trial is one kind of write, which is made again and again.
type trial struct {
	*shop

	prepare func(*shop, int) write
	round   int
	next    write
	before  contents
	// whole is the effect that the write has without a fault.
	whole string
}

func (s *shop) begin(prepare func(*shop, int) write) *trial {
	tr := &trial{shop: s, prepare: prepare, round: -1}
	for range 2 {
		tr.advance()
		check(s.t, s.overMCP(s.t.Context(), tr.next))
	}
	if tr.whole = s.contents().since(tr.before); tr.whole == "" {
		s.t.Fatal("the write changes nothing")
	}
	tr.advance()
	return tr
}

func (tr *trial) advance() {
	tr.round++
	tr.next = tr.prepare(tr.shop, tr.round)
	tr.before = tr.contents()
}

// judge checks that the write has left all or nothing, and that the caller was not told otherwise.
func (tr *trial) judge(err error, at string) (kept bool) {
	tr.t.Helper()
	tr.awaitTransactions()
	switch effect := tr.contents().since(tr.before); {
	case effect == "" && err != nil:
		return false
	case effect != tr.whole:
		tr.t.Fatalf("%s: the call gave %v, and left [%s] of [%s]", at, err, effect, tr.whole)
	case err != nil && !strings.Contains(err.Error(), unsure) && !strings.HasPrefix(err.Error(), "the model is written"):
		tr.t.Fatalf("%s: the write was kept, but its caller was told: %v", at, err)
	}
	return true
}

// blow says what happens to a statement. It may end the call's context.
type blow func(leave context.CancelFunc) fault

// sweep makes the write once for each of its statements, with a fault at that one. A statement
// is known by its text and not by its place, since the server also looks at the schema now and then.
func (tr *trial) sweep(call func(context.Context, write) error, how blow, words string) {
	tr.t.Helper()
	tried, failures := map[string]bool{}, 0
	for at := "the start"; at != ""; {
		ctx, leave := context.WithCancel(tr.t.Context())
		seen := map[string]int{}
		at = ""
		tr.fuse.set(func(sql string) fault {
			sql = digits.ReplaceAllString(sql, "")
			seen[sql]++
			if name := fmt.Sprintf("%s (%d)", sql, seen[sql]); at == "" && !tried[name] {
				at, tried[name] = name, true
				return how(leave)
			}
			return noFault
		})
		err := call(ctx, tr.next)
		tr.fuse.set(nil)
		if leave(); err != nil {
			if failures++; at == "" {
				tr.t.Fatalf("without a fault: %v", err)
			}
			if wantClear(tr.t, err, words); tr.t.Failed() {
				tr.t.Fatalf("at %s", at)
			}
		}
		if tr.judge(err, at) {
			tr.advance()
		}
	}
	if failures == 0 {
		tr.t.Fatalf("no fault at any of %d statements failed the write", len(tried))
	}
	tr.t.Logf("%d statements, %d failures", len(tried), failures)
	tr.settle()
}

// loseTheAnswer lets PostgreSQL commit the write, and then ends the connection.
func (tr *trial) loseTheAnswer() {
	tr.t.Helper()
	tr.fuse.set(func(sql string) fault { return map[string]fault{"COMMIT": unanswered}[sql] })
	err := tr.overMCP(tr.t.Context(), tr.next)
	tr.fuse.set(nil)
	if wantClear(tr.t, err, unsure); !tr.judge(err, "the answer to the commit") {
		tr.t.Fatal("the commit did not reach the server")
	}
	if strings.Contains(tr.next.args, "idempotency_key") {
		if again := tr.write(tr.next.tool, tr.next.args); !again.Repeated || tr.contents().since(tr.before) != tr.whole {
			tr.t.Fatalf("repeating the call wrote again: %+v", again)
		}
	}
}

func TestAFaultAtAnyStatementLeavesAllOfAWriteOrNone(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		shared := openShop(t, engine)
		for _, kind := range writes {
			t.Run(kind.name, func(t *testing.T) {
				s := *shared
				s.t = t
				tr := s.begin(kind.prepare)
				tr.sweep(s.overMCP, func(context.CancelFunc) fault { return failed }, "disk .* is full|out of memory")
				// Cancelling a statement in PostgreSQL takes a tenth of a second, so there a short write stands for all.
				if kind.name != importing && (s.proxy == nil || kind.name == "share") {
					tr.sweep(s.inProcess, func(leave context.CancelFunc) fault { leave(); return noFault }, "cancelled|"+unsure)
				}
				if s.proxy != nil {
					tr.sweep(s.overMCP, func(context.CancelFunc) fault { return cut }, "connection .* was lost|"+unsure)
					tr.loseTheAnswer()
				}
			})
		}
	})
}

func TestACallThatEndsAfterItsWriteSaysSo(t *testing.T) {
	s := openShop(t, storetest.SQLite)
	s.Install("shop", "late.js", []byte(`cellarer.plugin({name: "late", version: "1.0.0", capabilities: {"data:write": ["job"]}});
		cellarer.tool({name: "write_and_spin", description: "Never ends."}, () => { cellarer.call("write_entities", `+addJob+`); for (;;); })`))
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	s.fuse.set(func(sql string) fault {
		if sql == "COMMIT" {
			leave()
		}
		return noFault
	})
	wantClear(t, s.inProcess(ctx, write{"write_and_spin", "{}"}), unsure)
	s.wantJobs(2)
}
