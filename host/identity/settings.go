package identity

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/plaintext"
	"cellarer/host/store"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// SettingKeys lists the settings of a database.
func SettingKeys() []string {
	return []string{"anonymous", "read_only", "usage_log", "seats", "mcp_allow", "allowed_ips"}
}

// Configure applies settings of the form KEY=VALUE to a database: all, or none.
func (d *Directory) Configure(ctx context.Context, by audit.Actor, database string, settings ...string) error {
	return d.change(ctx, by, database, "db set", func(tx bun.Tx, record *store.Database) (string, error) {
		r, err := loadRoster(ctx, tx, record)
		if err != nil {
			return "", err
		}
		for _, setting := range settings {
			if err := r.configure(setting); err != nil {
				return "", err
			}
		}
		_, err = tx.NewUpdate().Model(record).WherePK().Exec(ctx)
		return strings.Join(settings, " "), err
	})
}

func (r *roster) configure(setting string) (err error) {
	key, value, ok := strings.Cut(setting, "=")
	if !ok {
		return abi.Errorf(abi.CodeInvalid, "`%s` has no value", setting).WithHint("write KEY=VALUE, as in anonymous=true")
	}
	switch db := r.database; key {
	case "anonymous":
		db.Anonymous, err = parseSwitch(key, value)
	case "read_only":
		db.ReadOnly, err = parseSwitch(key, value)
	case "usage_log":
		db.UsageLog, err = parseSwitch(key, value)
	case "seats":
		db.Seats, err = parseSeats(value)
	case "mcp_allow":
		db.MCPAllow, err = r.parseAllowList(value)
	case "allowed_ips":
		db.AllowedIPs = plaintext.Split(value, ",")
		_, err = ParseNetworks(db.AllowedIPs)
	default:
		unknown := abi.Errorf(abi.CodeInvalid, "no setting `%s`", key).WithHint("the settings are %s", strings.Join(SettingKeys(), ", "))
		return suggest.For(unknown, key, SettingKeys())
	}
	return err
}

func parseSwitch(key, value string) (bool, error) {
	on, err := strconv.ParseBool(value)
	if err != nil {
		return false, abi.Errorf(abi.CodeInvalid, "%s cannot be `%s`", key, value).WithHint("give true or false")
	}
	return on, nil
}

func parseSeats(value string) (int, error) {
	seats, err := strconv.ParseUint(value, 10, 31)
	if err != nil && value != "" {
		return 0, abi.Errorf(abi.CodeInvalid, "seats cannot be `%s`", value).WithHint("give a whole number, or 0 for no limit")
	}
	return int(seats), nil
}

// parseAllowList refuses a name that is no member's: a slip would lock its owner out.
func (r *roster) parseAllowList(value string) (_ []string, err error) {
	entries := plaintext.Split(value, ",")
	for i, entry := range entries {
		if entries[i], err = r.principal(entry); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// disallow takes a principal off a database's MCP allow-list. Administrator takes
// the place of the last one, since an empty list would admit everyone.
func disallow(ctx context.Context, tx bun.Tx, record *store.Database, principal string) error {
	if !containsFold(record.MCPAllow, principal) {
		return nil
	}
	record.MCPAllow = slices.DeleteFunc(record.MCPAllow, func(entry string) bool { return strings.EqualFold(entry, principal) })
	if len(record.MCPAllow) == 0 {
		record.MCPAllow = []string{Administrator}
	}
	_, err := tx.NewUpdate().Model(record).Column("mcp_allow").WherePK().Exec(ctx)
	return err
}
