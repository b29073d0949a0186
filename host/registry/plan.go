package registry

import (
	"slices"
	"strings"

	"cellarer/host/outbound"
	"cellarer/sdk/abi"
)

// Plan is what an install would do, for a person to approve.
type Plan struct {
	Target
	Release *Release
	// From is what the target runs now, or nil.
	From *Release
	// Asks holds the capabilities that From does not have.
	Asks abi.Capabilities
	// Replaces names what it takes over from the built-in plugin, and From does not.
	Replaces []string
	// SignerName is what the signer's key is trusted as; empty if it is not trusted.
	SignerName string
	// Skipped are the databases that keep a version of their own.
	Skipped []string
}

// NeedsApproval reports whether the plan goes beyond what was approved before.
func (p *Plan) NeedsApproval() bool {
	return p.From == nil || len(p.Asks) > 0 || len(p.Replaces) > 0 || p.ChangesSigner()
}

// ChangesSigner reports whether a signed plugin would be followed by a file
// that someone else signed, or nobody.
func (p *Plan) ChangesSigner() bool {
	return p.From != nil && p.From.Signer != "" && p.From.Signer != p.Release.Signer
}

func (s *state) plan(in Install, rel *Release) (*Plan, error) {
	t := Target{rel.Manifest.Name, in.Database}
	if err := s.checkDatabase(t.Database); err != nil {
		return nil, err
	}
	if t.Plugin == s.builtin.Manifest.Name {
		return nil, abi.Errorf(abi.CodeConflict, "the name `%s` belongs to the built-in plugin", t.Plugin).WithHint("rename yours")
	}
	if err := s.trust.Check(rel.Signer); err != nil {
		return nil, err
	}
	p := &Plan{
		Target: t, Release: rel, SignerName: s.trust.Keys[rel.Signer],
		Asks: rel.Manifest.Capabilities, Replaces: intersection(offerings(rel.Manifest), offerings(s.builtin.Manifest)),
	}
	if from := s.release(t); from != nil {
		p.From, p.Asks = &from.Release, beyond(from.Manifest.Capabilities, rel.Manifest.Capabilities)
		replaced := offerings(from.Manifest)
		p.Replaces = slices.DeleteFunc(p.Replaces, func(name string) bool { return slices.Contains(replaced, name) })
	}
	if len(p.Replaces) > 0 && !in.Replace {
		return nil, abi.Errorf(abi.CodeConflict, "%s is built in", p.Replaces[0]).WithHint("rename yours, or install it with --replace to take its place")
	}
	if t.Database == "" {
		p.Skipped = slices.DeleteFunc(s.installedIn(t.Plugin), func(database string) bool { return database == "" })
	}
	return p, nil
}

// beyond returns the part of asked that held does not cover.
func beyond(held, asked abi.Capabilities) abi.Capabilities {
	more := abi.Capabilities{}
	for capability, items := range asked {
		items = slices.DeleteFunc(slices.Clone(items), func(item string) bool { return covers(capability, held[capability], item) })
		if !held.Has(capability) || len(items) > 0 {
			more[capability] = items
		}
	}
	return more
}

func covers(capability abi.Capability, held []string, item string) bool {
	switch capability {
	case abi.HTTP:
		return outbound.Hosts(held).Covers(item)
	case abi.DataRead, abi.DataWrite:
		return slices.Contains(held, abi.AllTypes) || slices.ContainsFunc(held, func(name string) bool { return strings.EqualFold(name, item) })
	default:
		return slices.Contains(held, item)
	}
}
