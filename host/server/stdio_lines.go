package server

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"cellarer/internal/wellformed"
)

// lines stands between standard input and output and the SDK, which would end
// the session at a line that it cannot read. Such a line is answered here.
type lines struct {
	in *bufio.Reader
	// unread is the rest of the line that the SDK is reading.
	unread []byte

	writing sync.Mutex
	out     io.Writer
}

func (l *lines) Read(p []byte) (int, error) {
	for len(l.unread) == 0 {
		line, err := l.next()
		if err != nil {
			return 0, err
		}
		if code, fault := faultOf(line); code != 0 {
			if _, err := fmt.Fprintf(l, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, fault); err != nil {
				return 0, err
			}
		} else if len(line) > 0 {
			l.unread = append(line, '\n')
		}
	}
	n := copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, nil
}

// next returns a trimmed line. Of one that is too long it keeps only enough to show that.
func (l *lines) next() (line []byte, _ error) {
	for {
		part, more, err := l.in.ReadLine()
		if err != nil && (len(line) == 0 || !errors.Is(err, io.EOF)) {
			return nil, err
		}
		if len(line) <= MaxRequestBytes {
			line = append(line, part...)
		}
		switch {
		case more:
		case len(line) > MaxRequestBytes:
			return line, nil
		default:
			return bytes.TrimSpace(line), nil
		}
	}
}

// faultOf returns a zero code for a line that the SDK can take.
func faultOf(line []byte) (code int, message string) {
	switch {
	case len(line) == 0:
		return 0, ""
	case len(line) > MaxRequestBytes:
		return jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is larger than %d MiB; send it in parts", MaxRequestBytes>>20)
	case line[0] == '[':
		return jsonrpc.CodeInvalidRequest, "batches are served over HTTP only; send one message a line"
	}
	if _, err := jsonrpc.DecodeMessage(line); err != nil || !wellformed.JSON(line) {
		return jsonrpc.CodeParseError, "the line is not one JSON-RPC 2.0 message"
	}
	return 0, ""
}

func (l *lines) Write(p []byte) (int, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	return l.out.Write(p)
}

// Close leaves standard input and output open.
func (*lines) Close() error { return nil }
