package telemetry_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/telemetry"
)

func TestTheLogHoldsNoSecret(t *testing.T) {
	h := hosttest.New(t)
	h.Create("shop")
	link, err := h.Identity.NewLink(t.Context(), identity.Operator, "", identity.Administrator)
	h.Check(err)
	for text, want := range map[string]string{
		h.Token("shop", identity.Administrator, identity.ScopeRead): "cellarer_[redacted]",
		"/" + link.Secret:                     "/[redacted]",
		"dial postgres://me:p@ss@host/db: no": "dial postgres://me:[redacted]@host/db: no",
		"?client_secret=abc&user=me":          "?client_secret=[redacted]&user=me",
		"Bearer abcdefghijklmnop0123":         "Bearer [redacted]",
		"got eyJhbGc.eyJzdWI.c2ln.":           "got [redacted].",
		"the key quince-jelly":                "the key [redacted]",
		"https://host:8420/_cellarer_policy":  "https://host:8420/_cellarer_policy",
		"two\nlines":                          "two\nlines",
	} {
		var out strings.Builder
		logger, err := telemetry.NewLogger(&out, telemetry.LogOptions{Format: "json", Level: "warn", Secrets: []string{"", "quince-jelly"}})
		h.Check(err)
		logger.Info("below the level")
		logger.With("kept", text).Warn(text, "error", errors.New(text))
		var line struct{ Level, Msg, Kept, Error string }
		h.Check(json.Unmarshal([]byte(out.String()), &line))
		if line.Level != "WARN" || line.Msg != want || line.Kept != want || line.Error != want {
			t.Errorf("logged %s, want %s", out.String(), want)
		}
	}
}
