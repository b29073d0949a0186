package registry

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/sdk/abi"
)

const (
	switchOn  = "on"
	switchOff = "off"

	// MaxSettingSize is the most bytes that a setting's value may have.
	MaxSettingSize = 16 << 10
)

// Enable offers some of a plugin's tools again, or with none named the plugin.
// A database's own choice outweighs the one for all databases.
func (r *Registry) Enable(ctx context.Context, by audit.Actor, t Target, tools ...string) error {
	return r.turn(ctx, change{by: by, action: "plugin enable", target: t}, switchOn, tools)
}

// Disable stops offering some of a plugin's tools, or with none named the
// plugin. For all databases it holds also in those that had enabled it.
func (r *Registry) Disable(ctx context.Context, by audit.Actor, t Target, tools ...string) error {
	return r.turn(ctx, change{by: by, action: "plugin disable", target: t}, switchOff, tools)
}

func (r *Registry) turn(ctx context.Context, c change, position string, tools []string) error {
	c.detail = strings.Join(tools, ",")
	return r.change(ctx, c, func(ctx context.Context, tx bun.Tx, s *state) error {
		found, err := s.find(c.target)
		if err != nil {
			return err
		}
		switches, err := switchesFor(found, tools, position)
		if err != nil {
			return err
		}
		if position == switchOff && c.target.Database == "" {
			_, err := tx.NewDelete().Model((*optionRow)(nil)).
				Where("plugin = ? AND kind = ? AND value = ?", c.target.Plugin, optionSwitch, switchOn).
				Where("name IN (?)", bun.List(slices.Collect(maps.Keys(switches)))).Exec(ctx)
			if err != nil {
				return err
			}
		}
		return saveOptions(ctx, tx, c.target, optionSwitch, switches)
	})
}

func switchesFor(releases []*release, tools []string, position string) (map[string]string, error) {
	if len(tools) == 0 {
		return map[string]string{"": position}, nil
	}
	known := map[string]bool{}
	for _, rel := range releases {
		for _, tool := range rel.Manifest.Tools {
			known[tool.Name] = true
		}
	}
	switches := map[string]string{}
	for _, tool := range tools {
		if switches[tool] = position; !known[tool] {
			return nil, notFound("tool", tool, known)
		}
	}
	return switches, nil
}

// Set gives settings their values. An empty value takes the target's own away,
// so that the one for all databases, or the default, holds again.
func (r *Registry) Set(ctx context.Context, by audit.Actor, t Target, settings map[string]string) error {
	c := change{by: by, action: "plugin set", target: t, detail: strings.Join(slices.Sorted(maps.Keys(settings)), ",")}
	return r.change(ctx, c, func(ctx context.Context, tx bun.Tx, s *state) error {
		found, err := s.find(t)
		if err != nil {
			return err
		}
		var declared abi.Manifest
		for _, rel := range found {
			declared.Settings = append(declared.Settings, rel.Manifest.Settings...)
		}
		if err := checkSettings(&declared, settings); err != nil {
			return err
		}
		return saveOptions(ctx, tx, t, optionSetting, settings)
	})
}

func checkSettings(manifest *abi.Manifest, settings map[string]string) error {
	known := map[string]bool{}
	for _, setting := range manifest.Settings {
		known[setting.Name] = true
	}
	for name, value := range settings {
		if !known[name] {
			return notFound("setting", name, known)
		}
		if len(value) > MaxSettingSize || !utf8.ValidString(value) || strings.ContainsRune(value, 0) {
			return abi.Errorf(abi.CodeInvalid, "the setting `%s` must be text of at most %d bytes", name, MaxSettingSize)
		}
	}
	return nil
}

// saveOptions deletes those whose value is empty.
func saveOptions(ctx context.Context, tx bun.Tx, t Target, kind optionKind, values map[string]string) error {
	for name, value := range values {
		_, err := t.deleteFrom(tx, (*optionRow)(nil)).Where("kind = ? AND name = ?", kind, name).Exec(ctx)
		if err == nil && value != "" {
			_, err = tx.NewInsert().Model(&optionRow{Target: t, Kind: kind, Name: name, Value: value}).Exec(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
