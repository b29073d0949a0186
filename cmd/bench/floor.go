package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"runtime/debug"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
)

const floorName = "floor"

// floor is the MCP SDK's stateless handler with one tool that does nothing. No
// server that is built on the SDK can be further ahead of the peers than it is.
type floor struct{}

func newFloorCommand() *cobra.Command {
	return &cobra.Command{
		Use: floorName + " ADDRESS", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return serveFloor(cmd.Context(), args[0]) },
	}
}

func serveFloor(ctx context.Context, address string) error {
	debug.SetGCPercent(800) // as Cellarer does while its heap is small
	server := mcp.NewServer(&mcp.Implementation{Name: floorName}, nil)
	server.AddTool(&mcp.Tool{Name: floorName, InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{}, nil
		})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
	listening := &http.Server{Addr: address, Handler: handler, ReadHeaderTimeout: patience}
	context.AfterFunc(ctx, func() { _ = listening.Close() })
	if err := listening.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (floor) request(w *workload, d draw) (tool, arguments string) { return floorName, w.arguments(d) }
func (floor) rows([]byte) ([]row, error)                           { return nil, nil }

// measureFloor sets the floor against the peers, which look up one order.
func (t *trial) measureFloor(ctx context.Context, servers []*server) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	s := &server{name: "the SDK alone", dialect: floor{}, endpoint: endpoint{path: "/"}}
	if s.endpoint.address, _, err = freeAddress(ctx); err != nil {
		return err
	}
	s.command = []string{program, floorName, s.endpoint.address}
	defer s.stop()
	if err := s.start(ctx); err != nil {
		return err
	}
	w := t.shop.oneOrder()
	w.title, w.want = "a tool that does nothing, beside the peers' lookup", nil
	peers := slices.DeleteFunc(slices.Clone(servers), func(s *server) bool { return s.name == cellarerName })
	return t.measure(ctx, append([]*server{s}, peers...), []workload{w})
}
