package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httputil"
	"strconv"
	"time"
)

// patience bounds a connection's life, so that a server that hangs fails the run.
const patience = 5 * time.Minute

// endpoint is where tools are called, and as whom.
type endpoint struct {
	address, path, token string
}

// client calls tools over one HTTP connection. It writes HTTP by hand because
// net/http's client costs as much CPU as a fast server, and they share the cores.
type client struct {
	conn    net.Conn
	reader  *bufio.Reader
	head    string
	request []byte
	body    bytes.Buffer
}

func dial(ctx context.Context, e endpoint) (*client, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", e.address)
	if err != nil {
		return nil, err
	}
	head := "POST " + e.path + " HTTP/1.1\r\nHost: " + e.address + "\r\nContent-Type: application/json\r\n" +
		"Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: 2025-06-18\r\n"
	if e.token != "" {
		head += "Authorization: Bearer " + e.token + "\r\n"
	}
	return &client{conn: conn, reader: bufio.NewReaderSize(conn, 32<<10), head: head}, conn.SetDeadline(time.Now().Add(patience))
}

// call returns the body of a successful answer, valid until the next call.
func (c *client) call(tool, arguments string) ([]byte, error) {
	const before, between, after = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`, `","arguments":`, `}}`
	c.request = append(append(c.request[:0], c.head...), "Content-Length: "...)
	c.request = strconv.AppendInt(c.request, int64(len(before+between+after)+len(tool)+len(arguments)), 10)
	for _, part := range [...]string{"\r\n\r\n", before, tool, between, arguments, after} {
		c.request = append(c.request, part...)
	}
	if _, err := c.conn.Write(c.request); err != nil {
		return nil, err
	}
	ok, err := c.readResponse()
	if err != nil {
		return nil, err
	}
	body := c.body.Bytes()
	if !ok || !bytes.Contains(body, []byte(`"result":`)) || bytes.Contains(body, []byte(`"isError":true`)) {
		return nil, fmt.Errorf("%s failed: %.500s", tool, body)
	}
	return body, nil
}

func (c *client) readResponse() (ok bool, err error) {
	line, err := c.reader.ReadSlice('\n')
	ok = bytes.HasPrefix(line, []byte("HTTP/1.1 200"))
	length := int64(-1)
	for err == nil && len(line) > len("\r\n") {
		line, err = c.reader.ReadSlice('\n')
		if name, value, _ := bytes.Cut(line, []byte(":")); bytes.EqualFold(name, []byte("Content-Length")) {
			length, err = strconv.ParseInt(string(bytes.TrimSpace(value)), 10, 64)
		}
	}
	if err != nil {
		return false, err
	}
	c.body.Reset()
	if length >= 0 {
		_, err = io.CopyN(&c.body, c.reader, length)
		return ok, err
	}
	_, err = c.body.ReadFrom(httputil.NewChunkedReader(c.reader))
	_, endErr := c.reader.Discard(len("\r\n"))
	return ok, errors.Join(err, endErr)
}
