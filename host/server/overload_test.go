package server_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"cellarer/host"
	"cellarer/host/fair"
	"cellarer/host/identity"
	"cellarer/host/server"
)

// loadedShop has a second database, and lets change narrow the default load.
func loadedShop(t *testing.T, change func(*server.Load)) (_ *shop, token, otherToken string) {
	t.Helper()
	load := server.DefaultLoad
	change(&load)
	s := startShop(t, host.Options{}, server.HTTPOptions{Load: &load})
	s.Create("other")
	return s, s.Token("shop", "jane", readWrite|identity.ScopeAPI), s.Token("other", identity.Administrator, readWrite)
}

// wire is a connection on which a test writes HTTP by hand.
type wire struct {
	*shop
	conn   net.Conn
	reader *bufio.Reader
}

func (s *shop) wire() wire {
	s.t.Helper()
	conn, err := new(net.Dialer).DialContext(s.t.Context(), "tcp", strings.TrimPrefix(s.URL, "http://"))
	s.Check(err)
	s.t.Cleanup(func() { _ = conn.Close() })
	return wire{s, conn, bufio.NewReader(conn)}
}

// send returns the status of the next answer.
func (w wire) send(text string) int {
	w.t.Helper()
	_, err := io.WriteString(w.conn, text)
	w.Check(err)
	answer, err := http.ReadResponse(w.reader, nil)
	w.Check(err)
	w.Check(answer.Body.Close())
	return answer.StatusCode
}

// hold sends a request but for its body, and returns once the server has begun
// to read that, and so has given it a place. finish sends the body.
func (s *shop) hold(path, token, body string) (finish func() int) {
	s.t.Helper()
	head := "POST " + path + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nExpect: 100-continue\r\nConnection: close\r\n"
	if token != "" {
		head += "Authorization: Bearer " + token + "\r\n"
	}
	w := s.wire()
	if status := w.send(fmt.Sprintf("%sContent-Length: %d\r\n\r\n", head, len(body))); status != http.StatusContinue {
		s.t.Fatalf("the request to hold got %d", status)
	}
	return func() int {
		status := w.send(body)
		_, _ = io.Copy(io.Discard, w.reader) // the connection closes once the place is left
		return status
	}
}

func TestABusyDatabaseIsShedAndNoOtherIs(t *testing.T) {
	t.Parallel()
	s, token, otherToken := loadedShop(t, func(load *server.Load) { load.Requests.Each, load.Requests.Waiting = 1, 0 })
	s.withFixtures().Configure("shop", "anonymous=true")
	finish, finishAnonymous := s.hold("/shop", token, listTools), s.hold("/shop", "", listTools)

	for _, shed := range []response{s.post("/shop", token, listTools), s.post("/shop/api/whoami", token, "{}")} {
		shed.want(t, http.StatusTooManyRequests, `"code":"limit"`, "nothing was done").wantHeader(t, "Retry-After", "5")
	}
	s.send(http.MethodGet, "/shop", "", "", "Accept", "text/html").
		want(t, http.StatusTooManyRequests, "<html", "The server is busy").wantHeader(t, "Retry-After", "5")
	s.post("/shop", "wrong", listTools).want(t, http.StatusUnauthorized)
	s.post("/other", otherToken, listTools).want(t, http.StatusOK)

	if status := finish(); status != http.StatusOK {
		t.Errorf("the request that had a place got %d", status)
	}
	s.hold("/shop/api/whoami", token, "{}")()
	s.hold("/shop", token, "no JSON")()
	s.post("/shop", token, listTools).want(t, http.StatusOK)
	finishAnonymous()
	s.send(http.MethodGet, "/shop", "", "", "Accept", "text/html").want(t, http.StatusOK)
}

func TestAFullNodeAnswers503(t *testing.T) {
	t.Parallel()
	s, token, otherToken := loadedShop(t, func(load *server.Load) {
		load.Requests = fair.Limits{Each: 10, Crowd: 1, Own: 1, Pace: 10, Waiting: 10, AllWaiting: 10, Patience: time.Nanosecond}
	})
	defer s.hold("/shop", token, listTools)()
	s.post("/shop", token, listTools).want(t, http.StatusServiceUnavailable, `"code":"unavailable"`, "too many requests").wantHeader(t, "Retry-After", "5")
	s.post("/other", otherToken, listTools).want(t, http.StatusOK)
}

func TestALargeBodyIsReadOnlyInItsTurn(t *testing.T) {
	t.Parallel()
	s, token, _ := loadedShop(t, func(load *server.Load) { load.Large.Each, load.Large.Waiting = 0, 0 })
	padded := listTools + strings.Repeat(" ", server.LargeBytes-len(listTools))
	s.post("/shop", token, padded).want(t, http.StatusOK)
	s.post("/shop", token, padded+" ").want(t, http.StatusTooManyRequests).wantHeader(t, "Retry-After", "5")
	if status := s.announce("/shop/types/item/import", server.LargeBytes+1, s.cookie("jane")); status != http.StatusTooManyRequests {
		t.Errorf("an upload got %d", status)
	}
}

func TestAListenerKeepsNoPlaceFromCalls(t *testing.T) {
	t.Parallel()
	s, token, _ := loadedShop(t, func(load *server.Load) { load.Requests.Each, load.Listeners.Each = 1, 1 })
	const listen = `{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},` +
		`"_meta":{"io.modelcontextprotocol/protocolVersion":"` + latest + `","io.modelcontextprotocol/clientCapabilities":{}}}}`
	open := func() string {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/shop", strings.NewReader(listen))
		s.Check(err)
		req.Header = http.Header{
			"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
			"Mcp-Protocol-Version": {latest}, "Mcp-Method": {"subscriptions/listen"},
		}
		stream, err := http.DefaultClient.Do(req)
		s.Check(err)
		t.Cleanup(func() { _ = stream.Body.Close() })
		first, _ := bufio.NewReader(stream.Body).ReadString('}')
		return first
	}
	if first := open(); !strings.Contains(first, "acknowledged") {
		t.Fatal(first)
	}
	s.post("/shop", token, listTools).want(t, http.StatusOK)
	if second := open(); !strings.Contains(second, "too many requests") {
		t.Error(second)
	}
}

func TestAThousandClientsAreNotShed(t *testing.T) {
	t.Parallel()
	s, token, _ := loadedShop(t, func(load *server.Load) { load.Requests.Patience = time.Hour })
	var clients sync.WaitGroup
	for range 1000 {
		clients.Go(func() { s.post("/shop", token, `{"jsonrpc":"2.0","id":1,"method":"ping"}`).want(t, http.StatusOK) })
	}
	clients.Wait()
}
