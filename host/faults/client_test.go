package faults

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"cellarer/host/server"
	"cellarer/host/store/storetest"
)

// timedConn is the server's end of a connection. A test makes its deadlines pass, instead of waiting for them.
type timedConn struct {
	net.Conn

	mu          sync.Mutex
	read, write time.Time
	closed      chan struct{}
	closing     sync.Once
}

func (c *timedConn) SetReadDeadline(at time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.read = at
	return c.Conn.SetReadDeadline(at)
}

func (c *timedConn) SetWriteDeadline(at time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.write = at
	return c.Conn.SetWriteDeadline(at)
}

func (c *timedConn) Close() error {
	defer c.closing.Do(func() { close(c.closed) })
	return c.Conn.Close()
}

// expire makes a deadline pass, once the server has set it.
func (c *timedConn) expire(t *testing.T, deadline *time.Time, set func(time.Time) error) {
	t.Helper()
	eventually(t, func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if deadline.IsZero() || time.Until(*deadline) > time.Hour {
			return fmt.Errorf("the server would wait until %v", *deadline)
		}
		_ = set(time.Unix(1, 0)) // on a slow machine, the real one may have closed the connection
		return nil
	})
}

func (c *timedConn) wantClosed(t *testing.T) {
	t.Helper()
	select {
	case <-c.closed:
	case <-time.After(patience):
		t.Fatal("the server keeps the connection")
	}
}

type timedListener struct {
	net.Listener

	accepted chan *timedConn
}

func (l timedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	timed := &timedConn{Conn: conn, closed: make(chan struct{})}
	l.accepted <- timed
	return timed, conn.(*net.TCPConn).SetWriteBuffer(4096)
}

// listen serves the shop at a second address, and returns a function that connects to it.
func (s *shop) listen() func(*testing.T) (client net.Conn, served *timedConn) {
	web, err := s.HTTP(server.HTTPOptions{})
	check(s.t, err)
	inner, err := new(net.ListenConfig).Listen(s.t.Context(), "tcp", "127.0.0.1:0")
	check(s.t, err)
	listener, stopped := timedListener{inner, make(chan *timedConn, 1)}, make(chan error, 1)
	ctx, stop := context.WithCancel(s.t.Context())
	go func() { stopped <- web.Serve(ctx, listener) }()
	s.t.Cleanup(func() {
		stop()
		check(s.t, <-stopped)
	})
	return func(t *testing.T) (net.Conn, *timedConn) {
		client, err := net.Dial("tcp", inner.Addr().String())
		check(t, err)
		t.Cleanup(func() { client.Close() })
		return client, <-listener.accepted
	}
}

func (s *shop) head(body, more string) string {
	return fmt.Sprintf("POST /shop HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n%s\r\n", s.adminToken, len(body), more)
}

func send(t *testing.T, client net.Conn, text string) {
	t.Helper()
	_, err := io.WriteString(client, text)
	check(t, err)
}

func wantResponse(t *testing.T, from *bufio.Reader, status int, words string) {
	t.Helper()
	response, err := http.ReadResponse(from, nil)
	check(t, err)
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != status || !strings.Contains(string(body), words) {
		t.Fatalf("want %d with %q, got %d %s", status, words, response.StatusCode, body)
	}
}

func TestASlowClientHoldsNothingAndIsDropped(t *testing.T) {
	s := openShop(t, storetest.SQLite)
	connect := s.listen()
	// A call is whole without its last space, and must not be run without it.
	body := callOf("write_entities", addJob) + " "
	sendMost := func(t *testing.T) (net.Conn, *timedConn, *bufio.Reader) {
		client, served := connect(t)
		answers := bufio.NewReader(client)
		send(t, client, s.head(body, "Expect: 100-continue\r\n"))
		wantResponse(t, answers, http.StatusContinue, "")
		send(t, client, strings.TrimSpace(body))
		return client, served, answers
	}
	t.Run("in its headers", func(t *testing.T) {
		client, served := connect(t)
		send(t, client, "POST /shop HTTP/1.1\r\nHost: localhost\r\n")
		s.wantJobs(1)
		served.expire(t, &served.read, served.Conn.SetReadDeadline)
		served.wantClosed(t)
	})
	t.Run("in its body", func(t *testing.T) {
		_, served, answers := sendMost(t)
		s.wantJobs(2)
		served.expire(t, &served.read, served.Conn.SetReadDeadline)
		wantResponse(t, answers, http.StatusBadRequest, "did not arrive whole")
		served.wantClosed(t)
	})
	t.Run("leaving in its body", func(t *testing.T) {
		client, served, _ := sendMost(t)
		check(t, client.Close())
		served.wantClosed(t)
		s.wantJobs(3)
	})
	t.Run("never reading its answer", func(t *testing.T) {
		s.admin.Call("write_attachment", `{"type": "job", "id": 1, "name": "large.bin", "mime_type": "application/octet-stream", "content_base64": "`+strings.Repeat("AAAA", 1<<18)+`"}`)
		client, served := connect(t)
		check(t, client.(*net.TCPConn).SetReadBuffer(4096))
		read := callOf("read_attachment", `{"id": "`+s.column("SELECT id FROM _cellarer_attachments")[0]+`"}`)
		send(t, client, s.head(read, "")+read)
		_, err := client.Read(make([]byte, 1))
		check(t, err)
		s.wantJobs(4)
		served.expire(t, &served.write, served.Conn.SetWriteDeadline)
		served.wantClosed(t)
	})
}
