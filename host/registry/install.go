package registry

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/sdk/abi"
)

// MaxHistory is how many releases an install remembers, the current one included.
const MaxHistory = 10

// ErrDeclined is the failure of an install that was not approved.
var ErrDeclined = errors.New("the plugin was not approved, and nothing was installed")

// Install asks for a plugin to be installed or upgraded.
type Install struct {
	File File
	// Database is empty for all databases.
	Database string
	Settings map[string]string
	// Replace lets the plugin take the place of built-in tools.
	Replace bool
	// Approve is asked if the plan needs approval. Nil declines.
	Approve func(*Plan) bool
}

// Install loads the file, asks for approval if it must, and only then changes
// what is served. If it fails, nothing has changed.
func (r *Registry) Install(ctx context.Context, by audit.Actor, in Install) (*Plan, error) {
	rel, content, err := r.examine(ctx, in.File)
	if err != nil {
		return nil, err
	}
	s, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	plan, err := s.plan(in, rel)
	if err != nil {
		return nil, err
	}
	// Nobody is asked to approve what would then be refused.
	if err := errors.Join(s.advance(plan.Target, rel), checkSettings(rel.Manifest, in.Settings)); err != nil {
		return nil, err
	}
	if plan.NeedsApproval() && (in.Approve == nil || !in.Approve(plan)) {
		return nil, ErrDeclined
	}
	what := change{by: by, action: "plugin install", target: plan.Target, detail: rel.Manifest.Version + " " + rel.Digest}
	return plan, r.change(ctx, what, func(ctx context.Context, tx bun.Tx, s *state) error {
		if err := s.confirm(in, plan); err != nil {
			return err
		}
		if err := s.advance(plan.Target, rel); err != nil {
			return err
		}
		if err := saveRelease(ctx, tx, rel, content); err != nil {
			return err
		}
		if err := saveOptions(ctx, tx, plan.Target, optionSetting, in.Settings); err != nil {
			return err
		}
		return s.saveInstall(ctx, tx, plan.Target)
	})
}

// confirm refuses a plan that asks for something else now than when it was made.
func (s *state) confirm(in Install, made *Plan) error {
	now, err := s.plan(in, made.Release)
	if err != nil {
		return err
	}
	if now.NeedsApproval() && digestOf(now.From) != digestOf(made.From) {
		return abi.Errorf(abi.CodeConflict, "someone else has just changed the plugin `%s`", made.Plugin).WithHint("install it again")
	}
	return nil
}

func digestOf(rel *Release) string {
	if rel == nil {
		return ""
	}
	return rel.Digest
}

// advance makes a release the target's current one, in this state only.
func (s *state) advance(t Target, rel *Release) error {
	var digests []string
	if install, ok := s.installs[t]; ok {
		digests = install.Digests
	}
	digests = slices.Compact(append(digests, rel.Digest))
	s.installs[t] = &installRow{Target: t, Digests: digests[max(len(digests)-MaxHistory, 0):]}
	s.releases[rel.Digest] = newRelease(*rel)
	return s.checkNames(t.Plugin)
}

func saveRelease(ctx context.Context, tx bun.Tx, rel *Release, content []byte) (err error) {
	if rel.ManifestJSON, err = json.Marshal(rel.Manifest); err != nil {
		return err
	}
	_, err = tx.NewInsert().Model(rel).On("CONFLICT (digest) DO UPDATE").Set("origin = excluded.origin").Exec(ctx)
	if err != nil {
		return err
	}
	// bun would write the content into the statement, at twice its size.
	_, err = tx.Tx.ExecContext(ctx, "INSERT INTO plugin_files (digest, content) VALUES ($1, $2) ON CONFLICT DO NOTHING", rel.Digest, content)
	return err
}
