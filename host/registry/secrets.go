package registry

import (
	"context"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/outbound"
	"cellarer/sdk/abi"
)

// SetSecret stores a secret that the plugin asks for, and returns the hosts that
// it will be sent to. With none given, those are the hosts that the plugin names
// now: an upgrade that names more does not widen them.
func (r *Registry) SetSecret(ctx context.Context, by audit.Actor, t Target, secret outbound.Secret) (outbound.Hosts, error) {
	if err := secret.Check(); err != nil {
		return nil, err
	}
	err := r.change(ctx, change{by: by, action: "plugin secret set", target: t, detail: secret.Name}, func(ctx context.Context, tx bun.Tx, s *state) error {
		found, err := s.find(t)
		if err != nil {
			return err
		}
		if secret.Hosts, err = hostsFor(secret, found); err != nil {
			return err
		}
		return r.opts.Vault.Put(ctx, tx, t.Plugin, t.Database, secret)
	})
	return secret.Hosts, err
}

func hostsFor(secret outbound.Secret, releases []*release) (outbound.Hosts, error) {
	var named outbound.Hosts
	known := map[string]bool{}
	for _, rel := range releases {
		for _, name := range rel.Manifest.Capabilities[abi.Secrets] {
			if known[name] = true; name == secret.Name {
				named = append(named, rel.Manifest.Capabilities[abi.HTTP]...)
			}
		}
	}
	if !known[secret.Name] {
		return nil, notFound("secret", secret.Name, known)
	}
	slices.Sort(named)
	named = slices.Compact(named)
	for _, host := range secret.Hosts {
		if !named.Covers(host) {
			return nil, abi.Errorf(abi.CodeInvalid, "the plugin may not reach `%s`", host).WithHint("its hosts are: %s", strings.Join(named, ", "))
		}
	}
	if len(secret.Hosts) > 0 {
		return secret.Hosts, nil
	}
	return named, nil
}

// DeleteSecret removes a secret that was set for exactly this target.
func (r *Registry) DeleteSecret(ctx context.Context, by audit.Actor, t Target, name string) error {
	return r.change(ctx, change{by: by, action: "plugin secret remove", target: t, detail: name}, func(ctx context.Context, tx bun.Tx, _ *state) error {
		found, err := r.opts.Vault.Delete(ctx, tx, t.Plugin, t.Database, name)
		if err == nil && !found {
			return abi.Errorf(abi.CodeNotFound, "the plugin `%s` has no secret `%s` for %s", t.Plugin, name, t.Where()).
				WithHint("`cellarer plugin secret list %s` shows those that it has", t.Plugin)
		}
		return err
	})
}
