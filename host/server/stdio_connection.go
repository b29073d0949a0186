package server

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// stdioConnection is the SDK's transport of lines, except that it reports the
// end of the input only when every request has been answered. The SDK would
// drop the answers to a script that is piped in.
type stdioConnection struct {
	mcp.Connection
	transport mcp.Transport

	mu       sync.Mutex
	answered sync.Cond
	open     map[jsonrpc.ID]bool
}

func newStdioConnection(in io.Reader, out io.Writer) *stdioConnection {
	stream := &lines{in: bufio.NewReader(in), out: out}
	c := &stdioConnection{
		transport: &mcp.IOTransport{Reader: stream, Writer: stream, MaxLineLength: -1},
		open:      map[jsonrpc.ID]bool{},
	}
	c.answered.L = &c.mu
	return c
}

func (c *stdioConnection) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	c.Connection, err = c.transport.Connect(ctx)
	return c, err
}

func (c *stdioConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	msg, err := c.Connection.Read(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	// A subscription is answered only when the connection ends.
	if req, ok := msg.(*jsonrpc.Request); ok && req.IsCall() && req.Method != "subscriptions/listen" {
		c.open[req.ID] = true
	}
	for errors.Is(err, io.EOF) && len(c.open) > 0 {
		c.answered.Wait()
	}
	return msg, err
}

func (c *stdioConnection) Write(ctx context.Context, msg jsonrpc.Message) error {
	err := c.Connection.Write(ctx, msg)
	c.mu.Lock()
	defer c.mu.Unlock()
	if resp, ok := msg.(*jsonrpc.Response); ok {
		delete(c.open, resp.ID)
	}
	if err != nil {
		clear(c.open) // nothing more will be written
	}
	c.answered.Broadcast()
	return err
}
