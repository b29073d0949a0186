package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"cellarer/host"
	"cellarer/host/certificate"
	"cellarer/host/server"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// patience is how long another machine has to answer.
const patience = 10 * time.Second

// Status is how bad a finding is.
type Status string

// The statuses. With a fault, something does not work or is not safe.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Fault   Status = "fault"
)

// Finding is one thing that was found.
type Finding struct {
	Status  Status `json:"status"`
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
	Cure    string `json:"cure,omitempty"`
}

// Report is the findings, in the order in which the parts stand on each other.
type Report []Finding

// Count returns how many findings have a status.
func (r Report) Count(status Status) (count int) {
	for _, finding := range r {
		if finding.Status == status {
			count++
		}
	}
	return count
}

func (r *Report) ok(subject, format string, args ...any) {
	*r = append(*r, Finding{OK, subject, fmt.Sprintf(format, args...), ""})
}

func (r *Report) add(status Status, subject, detail, cure string) {
	*r = append(*r, Finding{status, subject, detail, cure})
}

// AddError adds an error as a finding. Its cure is the error's own hint, or else the one given.
func (r *Report) AddError(status Status, subject string, err error, cure string) {
	detail := err.Error()
	if known, ok := errors.AsType[*abi.Error](err); ok && known.Hint != "" {
		detail, cure = strings.Replace(detail, "; "+known.Hint, "", 1), known.Hint
	}
	r.add(status, subject, detail, cure)
}

// Setup is what a server would be started with.
type Setup struct {
	Host   host.Options
	HTTP   server.HTTPOptions
	TLS    certificate.Settings
	Listen string
	// Confidential are the files outside the home that hold secrets.
	Confidential []string
}

// Examine opens the host as any command does, except that it makes no new home.
func Examine(ctx context.Context, setup Setup) (r Report) {
	if !r.examineHome(setup) {
		return r
	}
	h, err := host.Open(ctx, setup.Host)
	if err != nil {
		r.AddError(Fault, "start", err, "check --catalog and --home; if the catalog is damaged, restore a backup")
		return r
	}
	defer h.Close()
	databases, err := r.examineCatalog(ctx, h)
	if err != nil {
		r.AddError(Fault, "catalog", err, "restore a backup")
		return r
	}
	r.examineKey(ctx, h)
	r.examineDatabases(ctx, h, databases)
	r.examinePlugins(ctx, h, databases)
	r.examineCollections(ctx, h)
	r.examineAddress(ctx, h, setup)
	r.examineSignIn(ctx, h)
	return r
}

func (r *Report) examineCatalog(ctx context.Context, h *host.Host) ([]*store.Database, error) {
	if h.CatalogURL == "" {
		var verdict []string
		if err := h.Catalog.DB.NewRaw("PRAGMA quick_check(1)").Scan(ctx, &verdict); err != nil {
			return nil, err
		} else if !slices.Equal(verdict, []string{"ok"}) {
			return nil, fmt.Errorf("it is damaged: %s", strings.Join(verdict, "; "))
		}
	}
	databases, err := store.Databases(ctx, h.Catalog.DB)
	if err == nil {
		r.ok("catalog", "%s, in %s", english.Plural(len(databases), "database", ""), cmp.Or(store.Redact(h.CatalogURL), "the home"))
	}
	return databases, err
}

func (r *Report) examineKey(ctx context.Context, h *host.Host) {
	if count, err := h.Vault.Check(ctx); err != nil {
		r.AddError(Fault, "key", err, "let this user read it")
	} else if count == 0 {
		r.ok("key", "no password or secret is stored")
	} else {
		r.ok("key", "it opens %s", english.Plural(count, "stored secret", ""))
	}
}
