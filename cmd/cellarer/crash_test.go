package main

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

var kills = flag.Int("kills", 3, "how many times the crash test kills the server on each engine")

const (
	bankAccounts = 10
	bankWriters  = 8
	bankSchema   = `
CREATE TABLE account (id INTEGER PRIMARY KEY, balance INTEGER NOT NULL);
CREATE TABLE payment (id INTEGER PRIMARY KEY, payer INTEGER NOT NULL REFERENCES account, payee INTEGER NOT NULL REFERENCES account, coins INTEGER NOT NULL);
CREATE TABLE coin (id INTEGER PRIMARY KEY, payment INTEGER NOT NULL REFERENCES payment);
CREATE INDEX coin_payment ON coin (payment);
INSERT INTO account VALUES (0, 0), (1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (7, 0), (8, 0), (9, 0)`
	mostCoins = 100
)

// Writers make payments, each one call that touches three tables, and the server
// is killed among them. The system keeps running, so this is no test of a power cut.
func TestAKilledServerLosesNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		b := openBank(t, engine.New(t, bankSchema))
		server := b.start()
		for range *kills {
			cutOff := b.payUntilKilled(server)
			server = b.start()
			b.checkTables()
			// A call that was cut off may have been committed. Repeated, it counts once.
			for _, id := range cutOff {
				if err := b.pay(server, id); err != nil {
					t.Fatalf("repeating payment %d: %v", id, err)
				}
			}
			b.checkTables()
			b.checkHistory(server)
		}
		server.kill()
		t.Logf("%d kills, %d payments; %d calls were cut off, %d of them after their commit", *kills, len(b.acknowledged), b.cutOff, b.repeated)
	})
}

// bank is the database under test, and what its clients know of it.
type bank struct {
	t           *testing.T
	db          *sql.DB
	home, token string

	mu                            sync.Mutex
	lastPayment, cutOff, repeated int
	// acknowledged has each payment's change id.
	acknowledged map[int]string

	// The history that has been replayed: where it ends, and what it says.
	cursor   string
	balances map[int]int
	payments map[int]string
	coins    int
}

func openBank(t *testing.T, source string) *bank {
	b := &bank{
		t: t, db: storetest.Connect(t, source), home: t.TempDir(),
		acknowledged: map[int]string{}, balances: map[int]int{}, payments: map[int]string{},
	}
	t.Cleanup(func() { b.db.Close() })
	// The test's own connection must not keep a SQLite file open, or no start would have to recover it.
	b.db.SetMaxIdleConns(0)
	for _, args := range [][]string{
		{"db", "attach", "bank", source, "--writable"},
		{"user", "add", "bank", "teller", "--admin"},
		{"token", "create", "bank", "teller", "--scope", "read,write"},
	} {
		output, err := b.command(args...).Output()
		if err != nil {
			t.Fatalf("%v: %v", args, err)
		}
		b.token = strings.TrimSpace(string(output))
	}
	return b
}

func (b *bank) command(args ...string) *exec.Cmd {
	return exec.CommandContext(b.t.Context(), "cellarer", append(args, "--home", b.home)...)
}

// RoundTrip adds the teller's token to a request.
func (b *bank) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	return http.DefaultTransport.RoundTrip(r)
}

// doomedServer is a server process and a client of it.
type doomedServer struct {
	cmd     *exec.Cmd
	session *mcp.ClientSession
	url     string
}

func (b *bank) start() *doomedServer {
	cmd := b.command("serve", "--listen", "127.0.0.1:0", "--rate-limit", "0")
	cmd.Stderr = b.t.Output()
	welcome, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		b.t.Fatal(err)
	}
	endpoint := ""
	for lines := bufio.NewScanner(welcome); endpoint == "" && lines.Scan(); {
		endpoint = regexp.MustCompile(`http://\S+/bank`).FindString(lines.Text())
	}
	transport := &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: b}, MaxRetries: -1, DisableStandaloneSSE: true}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "crash-test"}, nil).Connect(b.t.Context(), transport, nil)
	if err != nil {
		b.t.Fatalf("the server did not come up: %v", err)
	}
	return &doomedServer{cmd, session, strings.TrimSuffix(endpoint, "/bank")}
}

func (s *doomedServer) kill() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
	_ = s.session.Close()
}

// call returns an *abi.Error if the server answered with a failure.
func (s *doomedServer) call(ctx context.Context, tool string, args, result any) error {
	answer, err := s.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return err
	}
	text := answer.Content[0].(*mcp.TextContent).Text
	if answer.IsError {
		return &abi.Error{Message: text}
	}
	return json.Unmarshal([]byte(text), result)
}

// payUntilKilled returns the payments that got no answer.
func (b *bank) payUntilKilled(server *doomedServer) (cutOff []int) {
	random := rand.New(rand.NewPCG(uint64(b.lastPayment), 0))
	fatal, delay := b.lastPayment+bankWriters+1+random.IntN(60), time.Duration(random.IntN(3000))*time.Microsecond
	var writers sync.WaitGroup
	for range bankWriters {
		writers.Go(func() {
			for {
				b.mu.Lock()
				b.lastPayment++
				id := b.lastPayment
				b.mu.Unlock()
				if id == fatal {
					// The delay moves the kill away from the moment just after a commit.
					time.AfterFunc(delay, func() { _ = server.cmd.Process.Kill() })
				}
				if err := b.pay(server, id); err != nil {
					if _, refused := errors.AsType[*abi.Error](err); refused {
						b.t.Errorf("payment %d: %v", id, err)
					}
					b.mu.Lock()
					defer b.mu.Unlock()
					cutOff = append(cutOff, id)
					return
				}
			}
		})
	}
	writers.Wait()
	server.kill()
	b.cutOff += len(cutOff)
	return cutOff
}

// pay makes the same call whenever it is given the same id.
func (b *bank) pay(server *doomedServer, id int) error {
	random := rand.New(rand.NewPCG(uint64(id), 1))
	accounts, coins := random.Perm(bankAccounts)[:2], 1+random.IntN(1+random.IntN(mostCoins))
	changes := []abi.Change{{Op: abi.OpCreate, Type: "payment", Values: map[string]any{"id": id, "payer": accounts[0], "payee": accounts[1], "coins": coins}}}
	for n := range coins {
		changes = append(changes, abi.Change{Op: abi.OpCreate, Type: "coin", Values: map[string]any{"id": id*mostCoins + n, "payment": id}})
	}
	// Accounts are changed in the order of their ids, so that writers cannot deadlock.
	for _, account := range slices.Sorted(slices.Values(accounts)) {
		amount := map[int]int{accounts[0]: -coins, accounts[1]: coins}[account]
		changes = append(changes, abi.Change{Op: abi.OpUpdate, Type: "account", ID: account, Set: map[string]string{"balance": fmt.Sprintf("balance + (%d)", amount)}})
	}
	var written abi.Written
	if err := server.call(b.t.Context(), "write_entities", abi.Write{Changes: changes, IdempotencyKey: fmt.Sprint("payment-", id)}, &written); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.acknowledged[id] = written.ChangeID; written.Repeated {
		b.repeated++
	}
	return nil
}

// pairs reads a query's two integers as a map, past the server.
func (b *bank) pairs(query string) map[int]int {
	rows, err := b.db.QueryContext(b.t.Context(), query)
	if err != nil {
		b.t.Fatal(err)
	}
	defer rows.Close()
	found := map[int]int{}
	for err == nil && rows.Next() {
		var key, value int
		err = rows.Scan(&key, &value)
		found[key] = value
	}
	if err := errors.Join(err, rows.Err()); err != nil {
		b.t.Fatal(err)
	}
	return found
}

func (b *bank) checkTables() {
	stored := b.pairs(`SELECT id, coins - (SELECT count(*) FROM coin WHERE payment = p.id) FROM payment p`)
	for id := range b.acknowledged {
		if _, ok := stored[id]; !ok {
			b.t.Fatalf("payment %d was acknowledged and is lost", id)
		}
	}
	for id, missing := range stored {
		if missing != 0 {
			b.t.Fatalf("payment %d lacks %d coins", id, missing)
		}
	}
	for id, off := range b.pairs(`SELECT id, balance - (SELECT coalesce(sum(CASE WHEN payee = a.id THEN coins ELSE -coins END), 0)
		FROM payment WHERE a.id IN (payer, payee)) FROM account a`) {
		if off != 0 {
			b.t.Fatalf("account %d differs from its payments by %d", id, off)
		}
	}
}

// bankRevision is an entry of the bank's history.
type bankRevision struct {
	ChangeID      string `json:"change_id"`
	Type          string
	ID            int
	Before, After struct{ Balance int }
}

// checkHistory follows the change feed on from the last kill, and compares all
// that it has said with the tables.
func (b *bank) checkHistory(server *doomedServer) {
	for {
		var page struct {
			Changes    []bankRevision
			NextCursor string `json:"next_cursor"`
		}
		if err := server.call(b.t.Context(), "get_history", abi.GetHistory{Cursor: b.cursor, Limit: new(1000)}, &page); err != nil {
			b.t.Fatal(err)
		}
		if len(page.Changes) == 0 {
			break
		}
		for _, revision := range page.Changes {
			b.replay(revision)
		}
		b.cursor = page.NextCursor
	}
	if !maps.Equal(b.payments, b.acknowledged) {
		b.t.Fatalf("the history has %d payments, and not under the ids of the %d acknowledged", len(b.payments), len(b.acknowledged))
	}
	if counts := b.pairs(`SELECT (SELECT count(*) FROM payment), count(*) FROM coin`); counts[len(b.payments)] != b.coins {
		b.t.Fatalf("the history has %d payments and %d coins, the tables %v", len(b.payments), b.coins, counts)
	}
	for id, balance := range b.pairs(`SELECT id, balance FROM account`) {
		if b.balances[id] != balance {
			b.t.Fatalf("account %d holds %d, but by its history %d", id, balance, b.balances[id])
		}
	}
}

func (b *bank) replay(r bankRevision) {
	switch r.Type {
	case "payment":
		if _, twice := b.payments[r.ID]; twice {
			b.t.Fatalf("payment %d is in the history twice", r.ID)
		}
		b.payments[r.ID] = r.ChangeID
	case "coin":
		b.coins++
	default:
		if r.Before.Balance != b.balances[r.ID] {
			b.t.Fatalf("change %s takes account %d from %d, but it stood at %d", r.ChangeID, r.ID, r.Before.Balance, b.balances[r.ID])
		}
		b.balances[r.ID] = r.After.Balance
	}
}
