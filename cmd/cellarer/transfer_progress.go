package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"cellarer/host/transfer"
)

// transferProgress shows how far an import or export has come: on a terminal in
// one line that changes, and elsewhere in a line now and then. A quick one shows nothing.
type transferProgress struct {
	out      io.Writer
	terminal bool
	last     time.Time
	shown    bool
}

func newProgress(cmd *cobra.Command) *transferProgress {
	_, terminal := terminalOf(cmd.ErrOrStderr())
	return &transferProgress{out: cmd.ErrOrStderr(), terminal: terminal, last: time.Now()}
}

func (p *transferProgress) show(at transfer.Progress) {
	interval, format := 2*time.Second, "%s\n"
	if p.terminal {
		interval, format = 200*time.Millisecond, "\r%-40s"
	}
	if time.Since(p.last) < interval {
		return
	}
	line := fmt.Sprintf("%s: %d rows", at.Stage, at.Rows)
	if at.Share > 0 {
		line += fmt.Sprintf(", %.0f%%", 100*at.Share)
	}
	fmt.Fprintf(p.out, format, line)
	p.last, p.shown = time.Now(), true
}

func (p *transferProgress) end() {
	if p.shown && p.terminal {
		fmt.Fprintf(p.out, "\r%40s\r", "")
	}
}
