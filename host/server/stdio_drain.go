package server

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// drainingTransport reports the end of the input only when every request has
// been answered. The SDK would drop the answers to a script that is piped in.
type drainingTransport struct{ mcp.Transport }

func (t *drainingTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	c := &drainingConnection{Connection: conn, open: map[jsonrpc.ID]bool{}}
	c.answered.L = &c.mu
	return c, nil
}

type drainingConnection struct {
	mcp.Connection

	mu       sync.Mutex
	answered sync.Cond
	open     map[jsonrpc.ID]bool
}

func (c *drainingConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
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

func (c *drainingConnection) Write(ctx context.Context, msg jsonrpc.Message) error {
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
