package faults

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

const password = "hunter2"

// proxy stands before a PostgreSQL server, and shows a fuse each statement that passes.
type proxy struct {
	// location is the URL that leads through the proxy.
	location string
	server   string
	fuse     *fuse

	// flowing is locked while nothing may pass.
	flowing sync.RWMutex
	mu      sync.Mutex
	clients map[net.Conn]bool
	gone    bool
}

func startProxy(t *testing.T, location string, f *fuse) *proxy {
	address, err := url.Parse(location)
	check(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	p := &proxy{server: address.Host, fuse: f, clients: map[net.Conn]bool{}}
	if _, has := address.User.Password(); !has {
		address.User = url.UserPassword(address.User.Username(), password)
	}
	address.Host, address.RawQuery = listener.Addr().String(), "sslmode=disable"
	p.location = address.String()
	var relays sync.WaitGroup
	relays.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			relays.Go(func() { p.relay(client) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		p.vanish()
		relays.Wait()
	})
	return p
}

// vanish ends every connection, and each new one until the function that it returns is called.
func (p *proxy) vanish() (comeBack func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.gone = true
	for client := range p.clients {
		client.Close()
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.gone = false
	}
}

// hang lets nothing reach the server until the function that it returns is called.
func (p *proxy) hang() (goOn func()) {
	p.flowing.Lock()
	return sync.OnceFunc(p.flowing.Unlock)
}

func (p *proxy) admit(client net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clients[client] = true
	return !p.gone
}

func (p *proxy) relay(client net.Conn) {
	defer client.Close()
	if !p.admit(client) {
		return
	}
	server, err := net.Dial("tcp", p.server)
	if err != nil {
		return
	}
	l := &link{proxy: p, statements: map[string]string{}}
	var answers sync.WaitGroup
	defer answers.Wait()
	answers.Go(func() {
		defer client.Close()
		l.answer(bufio.NewReader(server), bufio.NewWriter(client))
	})
	defer server.Close()
	l.ask(bufio.NewReader(client), bufio.NewWriter(server))
}

// link is one connection through the proxy.
type link struct {
	*proxy

	statements map[string]string
	// muted drops the server's answers, and ends the connection after the last.
	muted atomic.Bool
}

// faultName is that of a cursor which does not exist. Asking for it makes the
// server fail a statement, and its error is then reworded.
const faultName = "injected_fault"

func (l *link) ask(client *bufio.Reader, server *bufio.Writer) {
	message, err := readMessage(client, 0)
	for bound := ""; err == nil; message, err = readMessage(client, 1) {
		var instead pgproto3.FrontendMessage
		switch texts := strings.SplitN(string(message[5:]), "\x00", 3); message[0] {
		case 'P':
			l.statements[texts[0]] = texts[1]
		case 'B':
			bound = l.statements[texts[1]]
		case 'E':
			instead = &pgproto3.Execute{Portal: faultName}
		case 'Q':
			bound, instead = texts[0], &pgproto3.Query{String: "FETCH " + faultName}
		}
		if instead != nil && !strings.HasPrefix(bound, "--") { // a comment is the pool's ping
			switch l.fuse.see(bound) {
			case failed:
				message, _ = instead.Encode(nil)
			case cut:
				_ = server.Flush()
				return
			case unanswered:
				l.muted.Store(true)
			case noFault:
			}
		}
		l.flowing.RLock()
		pass(message, client, server)
		l.flowing.RUnlock()
	}
}

func (l *link) answer(server *bufio.Reader, client *bufio.Writer) {
	for message, err := readMessage(server, 1); err == nil; message, err = readMessage(server, 1) {
		if message[0] == 'E' && bytes.Contains(message, []byte(faultName)) {
			message, _ = (&pgproto3.ErrorResponse{
				Severity: "ERROR", SeverityUnlocalized: "ERROR", Code: "53100", Message: `could not extend file "base/16384/16385": No space left on device`,
			}).Encode(nil)
		}
		if !l.muted.Load() {
			pass(message, server, client)
		} else if message[0] == 'Z' {
			return
		}
	}
}

// pass keeps together the messages that have come together. A failure shows when the other side next reads.
func pass(message []byte, from *bufio.Reader, to *bufio.Writer) {
	if _, _ = to.Write(message); from.Buffered() == 0 {
		_ = to.Flush()
	}
}

// readMessage reads a message whose length stands at an offset: a connection's first has no type before it.
func readMessage(from *bufio.Reader, lengthAt int) ([]byte, error) {
	head, err := from.Peek(lengthAt + 4)
	if err != nil {
		return nil, err
	}
	message := make([]byte, lengthAt+int(binary.BigEndian.Uint32(head[lengthAt:])))
	_, err = io.ReadFull(from, message)
	return message, err
}
