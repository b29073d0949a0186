package telemetry

import (
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"strings"

	"cellarer/sdk/abi"
)

// LogOptions say what is logged, and how.
type LogOptions struct {
	// Format is text or json.
	Format string
	// Level is debug, info, warn or error.
	Level string
	// Secrets are struck out, beside all that looks like a credential.
	Secrets []string
}

const struck = "[redacted]"

// credentials match a secret, between groups that are kept. Nothing logs
// one on purpose, but errors of libraries and of other servers quote what they were given.
var credentials = []*regexp.Regexp{
	regexp.MustCompile(`()[a-z2-7]{52,}`), // our own tokens, sessions, codes and links
	regexp.MustCompile(`(://[^/\s:@]*:)[^/\s]+(@)`),
	regexp.MustCompile(`(?i)((?:password|secret|token|sealed)=)[^&\s"]+`),
	regexp.MustCompile(`(?i)(bearer )[\w.~+/=-]{16,}`),
	regexp.MustCompile(`()eyJ[\w-]+\.[\w-]+\.[\w-]*`),
}

// NewLogger returns a logger that writes a line for each record.
func NewLogger(w io.Writer, opts LogOptions) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(opts.Level)) != nil {
		return nil, abi.Errorf(abi.CodeInvalid, "no log level `%s`", opts.Level).WithHint("there are debug, info, warn and error")
	}
	handling := &slog.HandlerOptions{Level: level, ReplaceAttr: opts.redact}
	switch opts.Format {
	case "text":
		return slog.New(slog.NewTextHandler(w, handling)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, handling)), nil
	}
	return nil, abi.Errorf(abi.CodeInvalid, "no log format `%s`", opts.Format).WithHint("there are text and json")
}

func (o LogOptions) redact(_ []string, attr slog.Attr) slog.Attr {
	if kind := attr.Value.Kind(); kind != slog.KindString && kind != slog.KindAny {
		return attr
	}
	text := fmt.Sprint(attr.Value.Any())
	for _, secret := range o.Secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, struck)
		}
	}
	for _, credential := range credentials {
		text = credential.ReplaceAllString(text, "${1}"+struck+"${2}")
	}
	return slog.String(attr.Key, text)
}
