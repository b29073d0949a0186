package sandbox

import (
	"bytes"
	"strings"
	"unicode"
)

// logWriter cuts what a module prints into lines, up to a limit for the call.
type logWriter struct {
	emit    func(line string)
	pending []byte
	written int
}

func (w *logWriter) write(data []byte) {
	if w.emit == nil || w.written > maxLogBytes {
		return
	}
	room := maxLogBytes - w.written
	w.written += len(data)
	for piece := range bytes.Lines(data[:min(len(data), room)]) {
		w.pending = append(w.pending, piece...)
		if piece[len(piece)-1] == '\n' {
			w.flush()
		}
	}
	if w.written > maxLogBytes {
		w.flush()
		w.emit("(the rest of this call's log is left out)")
	}
}

func (w *logWriter) writeLine(line []byte) {
	w.write(line)
	w.write([]byte("\n"))
}

// trace adds the stack trace of a trap, even if the module has filled its log.
// A module without names, as Go's are, prints a better one itself: after that,
// a list of function numbers would only be in the way.
func (w *logWriter) trace(text string) {
	if cause, _, numbered := strings.Cut(text, "\nwasm stack trace:\n\t.$"); numbered && w.written > 0 {
		text = cause
	}
	w.flush()
	w.written = 0
	w.writeLine([]byte(text))
}

// flush emits the pending line without control characters, which could drive
// the terminal of whoever reads the log.
func (w *logWriter) flush() {
	line := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return -1
		}
		return r
	}, string(w.pending))
	w.pending = w.pending[:0]
	if line != "" {
		w.emit(line)
	}
}
