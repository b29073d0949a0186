package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/identity"
)

func newUserCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "user",
		Short:   "Add, change and remove a database's members",
		Example: `  cellarer user add chinook jane --group sales --attr employee=3`,
	}
	cmd.AddCommand(newUserAddCommand(a), newUserSetCommand(a), newUserLinkCommand(a), newUserListCommand(a), newUserRemoveCommand(a))
	return cmd
}

// memberFlags are the options that `user add` and `user set` share.
type memberFlags struct {
	admin, passwordStdin bool
	groups, attrs        []string
}

func (f *memberFlags) add(cmd *cobra.Command, a *app) {
	cmd.Flags().BoolVar(&f.admin, "admin", false, "give every right in this database")
	cmd.Flags().StringSliceVar(&f.groups, "group", nil, "a user `group` of the member; repeat it for several")
	cmd.Flags().StringArrayVar(&f.attrs, "attr", nil, "an attribute, `KEY=VALUE`, that row rules read as $user.KEY; repeat it for several")
	cmd.Flags().BoolVar(&f.passwordStdin, "password-stdin", false, "read the account's password from standard input")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("group", a.completeGroup))
}

// change holds only what was given.
func (f *memberFlags) change(cmd *cobra.Command) (change identity.MemberChange, _ error) {
	if cmd.Flags().Changed("admin") {
		change.Admin = &f.admin
	}
	if cmd.Flags().Changed("group") {
		change.Groups = &f.groups
	}
	change.Attrs = map[string]string{}
	for _, attr := range f.attrs {
		key, value, ok := strings.Cut(attr, "=")
		if !ok {
			return change, fmt.Errorf("--attr %s has no value; write KEY=VALUE", attr)
		}
		change.Attrs[key] = value
	}
	if !f.passwordStdin {
		return change, nil
	}
	line, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), 1<<16))
	change.Password = new(strings.TrimRight(string(line), "\r\n"))
	return change, err
}

func newUserAddCommand(a *app) *cobra.Command {
	var flags memberFlags
	cmd := &cobra.Command{
		Use:   "add DB USER",
		Short: "Make an account a member of a database",
		Long: `Make an account a member of a database, and make the account if it is new. A member who is not
an admin sees nothing until a grant says so.

For a new account without --password-stdin it prints a one-time link, by which the person chooses a password.`,
		Example: `  cellarer user add chinook jane --group sales --attr employee=3
  cellarer user add chinook andrew --admin --password-stdin < password.txt`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			change, err := flags.change(cmd)
			if err != nil {
				return err
			}
			member := identity.Member{Database: args[0], Name: args[1], Admin: flags.admin, Groups: flags.groups, Attrs: change.Attrs}
			known, err := h.Identity.Account(cmd.Context(), member.Name)
			if err != nil {
				return err
			}
			if err := h.Identity.AddMember(cmd.Context(), identity.Operator, member, change.Password); err != nil {
				return err
			}
			advise(cmd, "Added %[2]s to %[1]s. `cellarer token create %[1]s %[2]s` makes their token.", member.Database, member.Name)
			if change.Password != nil {
				return nil
			}
			if known != nil {
				advise(cmd, "The account %s was there before, and signs in as it did.", known.Name)
				return nil
			}
			advise(cmd, "Send them this link for choosing a password. It works once, within three days:")
			return printLink(cmd, h, member.Database, member.Name)
		}),
	}
	flags.add(cmd, a)
	return cmd
}

func newUserSetCommand(a *app) *cobra.Command {
	var flags memberFlags
	cmd := &cobra.Command{
		Use:   "set DB USER",
		Short: "Change a member",
		Long: `Change a member. The groups given replace all the member's groups, and --group "" leaves none.
Attributes are set one by one, and KEY= removes one. What is not given stays as it is.
A new password signs the account out of every browser, and disconnects its apps.`,
		Example: `  cellarer user set chinook jane --admin=false --group support
  cellarer user set chinook jane --attr region=`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeMember,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			change, err := flags.change(cmd)
			if err != nil {
				return err
			}
			if change.Admin == nil && change.Groups == nil && len(change.Attrs) == 0 && change.Password == nil {
				return withUsage(cmd, errors.New("nothing to change; give --admin, --group, --attr or --password-stdin"))
			}
			return h.Identity.ChangeMember(cmd.Context(), identity.Operator, args[0], args[1], change)
		}),
	}
	flags.add(cmd, a)
	return cmd
}

func newUserListCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "list [DB]",
		Short:             "List the members of a database, or of all",
		Example:           `  cellarer user list chinook`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeDatabase,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			members, err := acrossDatabases(cmd, h, args, h.Identity.Members)
			if err != nil {
				return err
			}
			return printList(cmd, members, []string{"DATABASE", "USER", "ADMIN", "GROUPS", "ATTRIBUTES"}, func(m identity.Member) []string {
				var attrs []string
				for _, key := range slices.Sorted(maps.Keys(m.Attrs)) {
					attrs = append(attrs, key+"="+m.Attrs[key])
				}
				return []string{m.Database, m.Name, yesNo(m.Admin), strings.Join(m.Groups, ","), strings.Join(attrs, " ")}
			})
		}),
	}
	addJSONFlag(cmd)
	return cmd
}

func newUserRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "remove DB USER",
		Short:             "End a membership and its token",
		Long:              `End a membership, with its token, connected apps, grants and shares. The account ends with its last membership.`,
		Example:           `  cellarer user remove chinook jane`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeMember,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			return h.RemoveMember(cmd.Context(), args[0], args[1])
		}),
	}
}
