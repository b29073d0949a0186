// Cellarer gives AI agents the data, model and documentation of business
// applications over MCP. See `cellarer --help`.
//
// This package reads arguments and prints results, one file for each group of
// commands. What the commands do is in package host.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for an orderly stop; a second ends the process.
	context.AfterFunc(ctx, stop)
	if err := newRootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "cellarer:", err)
		os.Exit(1)
	}
}
