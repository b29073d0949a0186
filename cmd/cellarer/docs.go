package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/collections"
	"cellarer/host/identity"
	knowledge "cellarer/knowledge-index"
)

func newDocsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "docs",
		Short:   "Add, list, remove and search the documentation that agents read",
		Example: `  cellarer docs add handbook ./docs --audience members`,
	}
	cmd.AddCommand(newDocsAddCommand(a), newDocsListCommand(a), newDocsRemoveCommand(a), newDocsSearchCommand(a))
	return cmd
}

func newDocsAddCommand(a *app) *cobra.Command {
	var c collections.Collection
	cmd := &cobra.Command{
		Use:   "add NAME DIR",
		Short: "Index a folder of Markdown, MDX, HTML and plain text",
		Long: `Index a folder of Markdown, MDX, HTML and plain text as a collection. Its pages are copied to the
catalog, for all nodes, and later changes in it are picked up by the node that it was last added on. Adding it
again sets its audience.`,
		Example: `  cellarer docs add handbook ./docs --audience members
  cellarer docs add billing ./billing-docs --db shop`,
		Args: cobra.ExactArgs(2),
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			c.Name, c.Folder = args[0], args[1]
			shelf, err := h.Collections.Add(cmd.Context(), identity.Operator, c)
			if err != nil {
				return err
			}
			statuses, err := shelf.Sync(cmd.Context(), indexingProgress(cmd, h.Now))
			for _, status := range statuses {
				err = errors.Join(err, reportIndexing(cmd, &status))
			}
			return err
		}),
	}
	a.addDatabaseFlag(cmd, &c.Database, "serve it in this `database` alone, instead of in all")
	cmd.Flags().StringVar((*string)(&c.Audience), "audience", string(collections.Admins), "`who` may read it: admins, members or public")
	audiences := []string{string(collections.Admins), string(collections.Members), string(collections.Public)}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("audience", cobra.FixedCompletions(audiences, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func reportIndexing(cmd *cobra.Command, status *collections.Status) error {
	if status.Problem != "" {
		return fmt.Errorf("%s is added, but cannot be indexed: %s; mend that, or run `cellarer docs remove %[1]s`", status.Name, status.Problem)
	}
	for _, skip := range status.Report.Skipped {
		advise(cmd, "Skipped %s: %s", tableCell(skip.Path), tableCell(skip.Reason))
	}
	if status.Pages == 0 {
		advise(cmd, "%s holds no page yet. Check that it is the right folder.", status.Folder)
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s: %s (%d indexed now, %d skipped), for %s\n",
		status.Name, english.Plural(status.Pages, "page", ""), status.Report.Indexed, len(status.Report.Skipped), status.Audience)
	return err
}

// indexingProgress stays silent for work that takes less than a second.
func indexingProgress(cmd *cobra.Command, now func() time.Time) func(collection string, done, total int) {
	last := now()
	return func(collection string, done, total int) {
		if now().Sub(last) >= time.Second {
			last = now()
			advise(cmd, "Indexing %s: %d of %d files", collection, done, total)
		}
	}
}

func newDocsListCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the collections",
		Example: `  cellarer docs list`,
		Args:    cobra.NoArgs,
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
			shelf, err := h.Collections.All(cmd.Context())
			if err != nil {
				return err
			}
			statuses, err := shelf.Sync(cmd.Context(), indexingProgress(cmd, h.Now))
			if err != nil {
				return err
			}
			adviseOfProblems(cmd, statuses)
			return printList(cmd, statuses, []string{"NAME", "DATABASE", "AUDIENCE", "PAGES", "FOLDER"}, func(s collections.Status) []string {
				return []string{s.Name, cmp.Or(s.Database, "(all)"), string(s.Audience), strconv.Itoa(s.Pages), s.Place()}
			})
		}),
	}
	addJSONFlag(cmd)
	return cmd
}

func adviseOfProblems(cmd *cobra.Command, statuses []collections.Status) {
	for _, status := range statuses {
		if status.Problem != "" {
			advise(cmd, "%s cannot be searched: %s", status.Name, status.Problem)
		} else if status.Stale != "" {
			advise(cmd, "%s has the pages that its folder last had: %s", status.Name, status.Stale)
		}
	}
}

func newDocsRemoveCommand(a *app) *cobra.Command {
	var database string
	cmd := &cobra.Command{
		Use:     "remove NAME",
		Short:   "Remove a collection, and leave its folder as it is",
		Example: `  cellarer docs remove handbook`,
		Args:    cobra.ExactArgs(1),
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			return a.completeWith(cmd, func(h *host.Host) ([]string, error) {
				shelf, err := h.Collections.All(cmd.Context())
				return shelf.Names(), err
			})
		},
		RunE: a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
			return h.Collections.Remove(cmd.Context(), identity.Operator, args[0], database)
		}),
	}
	a.addDatabaseFlag(cmd, &database, "the `database` that it belongs to, where several have one of this name")
	return cmd
}

// docsSearch is the flags of `docs search`.
type docsSearch struct {
	collections.SearchRequest
	database, user string
}

func newDocsSearchCommand(a *app) *cobra.Command {
	var s docsSearch
	cmd := &cobra.Command{
		Use:   "search QUERY",
		Short: "Find the sections that answer a question",
		Example: `  cellarer docs search "how do I hide a column"
  cellarer docs search --db shop --as jane -- --frozen-lockfile`,
		Args: cobra.MinimumNArgs(1),
		RunE: a.withHost(s.run),
	}
	a.addDatabaseFlag(cmd, &s.database, "search only what this `database` has")
	cmd.Flags().StringVar(&s.user, "as", "", "search only what this `member` of --db may read")
	cmd.Flags().StringVar(&s.Collection, "collection", "", "search only the collection of this `name`")
	cmd.Flags().IntVar(&s.Limit, "limit", knowledge.DefaultLimit, "the most hits")
	addJSONFlag(cmd)
	return cmd
}

func (s *docsSearch) run(cmd *cobra.Command, h *host.Host, args []string) error {
	shelf, err := s.shelf(cmd, h)
	if err != nil {
		return err
	}
	if shelf, err = shelf.Only(s.Collection); err != nil {
		return err
	}
	statuses, err := shelf.Sync(cmd.Context(), indexingProgress(cmd, h.Now))
	if err != nil {
		return err
	}
	adviseOfProblems(cmd, statuses)
	s.Query = strings.Join(args, " ")
	result, err := shelf.Search(cmd.Context(), &s.SearchRequest)
	if err != nil {
		return err
	}
	if wantsJSON(cmd) {
		return printJSON(cmd.OutOrStdout(), result.Hits)
	}
	if len(result.Hits) == 0 {
		advise(cmd, "No section has any of these words.")
	}
	for _, hit := range result.Hits {
		fmt.Fprintf(cmd.OutOrStdout(), "%s  %s  %s\n    %s\n", hit.Collection, tableCell(hit.Path), tableCell(hit.Section), tableCell(hit.Snippet))
	}
	return nil
}

func (s *docsSearch) shelf(cmd *cobra.Command, h *host.Host) (collections.Shelf, error) {
	if s.database == "" && s.user != "" {
		return collections.Shelf{}, errors.New("--as names a member of one database; add --db")
	}
	if s.database == "" {
		return h.Collections.All(cmd.Context())
	}
	caller, err := h.Identity.Caller(cmd.Context(), s.database, cmp.Or(s.user, identity.Administrator))
	if err != nil {
		return collections.Shelf{}, err
	}
	return h.Collections.For(cmd.Context(), caller)
}
