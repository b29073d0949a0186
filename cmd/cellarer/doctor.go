package main

import (
	"cmp"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"cellarer/host/doctor"
)

func newDoctorCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find what is wrong with this installation, and how to mend it",
		Long: `Examine the settings, the home, the catalog, the key, each database with its grants and design, the
plugins, the documentation folders, the certificate, the public URL and sign-in.

Run it as the server's user and with the server's settings; it takes the flags of ` + "`serve`" + `. It fails if it
finds a fault, and succeeds in spite of warnings.`,
		Example: `  cellarer doctor
  cellarer doctor --settings /etc/cellarer.toml --json`,
		Args: cobra.NoArgs,
	}
	addSignInFlags(cmd, &a.options.SignIn)
	flags := addListenFlags(cmd, a)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = true }) // `serve --help` explains them
	addJSONFlag(cmd)
	cmd.PreRunE = nil // wrong settings are a finding
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		report := flags.examine(cmd)
		if err := printReport(cmd, report); err != nil {
			return err
		}
		if faults := report.Count(doctor.Fault); faults > 0 {
			return fmt.Errorf("found %s", english.Plural(faults, "fault", ""))
		}
		return nil
	}
	return cmd
}

func (f *listenFlags) examine(cmd *cobra.Command) (report doctor.Report) {
	if err := f.settle(cmd); err != nil {
		report.AddError(doctor.Fault, "settings", err, "see `cellarer serve --help`")
		return report
	}
	setup := doctor.Setup{Host: f.app.options, HTTP: f.http, TLS: f.tls, Listen: f.address}
	if f.app.settings.confidential {
		setup.Confidential = append(setup.Confidential, f.app.settings.file)
	}
	if f.tls.KeyFile != "" {
		setup.Confidential = append(setup.Confidential, f.tls.KeyFile)
	}
	read := doctor.Finding{Status: doctor.OK, Subject: "settings", Detail: cmp.Or(f.app.settings.file, "there is no file of them")}
	return slices.Insert(doctor.Examine(cmd.Context(), setup), 0, read)
}

func printReport(cmd *cobra.Command, report doctor.Report) error {
	if wantsJSON(cmd) {
		return printJSON(cmd.OutOrStdout(), report)
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, finding := range report {
		fmt.Fprintf(table, "%s\t%s\t%s\n", finding.Status, finding.Subject, tableCell(finding.Detail))
		if finding.Cure != "" {
			fmt.Fprintf(table, "\t\tCure: %s\n", tableCell(finding.Cure))
		}
	}
	return table.Flush()
}
