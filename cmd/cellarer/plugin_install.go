package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/identity"
	"cellarer/host/oci"
	"cellarer/host/registry"
	"cellarer/host/sandbox"
	"cellarer/sdk/abi"
)

func newPluginInstallCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install FILE|REFERENCE",
		Short: "Install or upgrade a plugin from a .wasm or .js file, or from an OCI registry",
		Long:  "It shows what the plugin asks for and waits for a yes. An upgrade waits again only if it asks for more. If anything fails, the old version goes on serving.",
		Example: "  cellarer plugin install billing.js --db shop --set currency=EUR\n" +
			"  cellarer plugin install oci://registry.example.com/billing@sha256:DIGEST --yes",
		Args: cobra.ExactArgs(1),
	}
	source, database := addPluginSourceFlags(cmd), a.addPluginDatabaseFlag(cmd)
	yes := cmd.Flags().BoolP("yes", "y", false, "approve what the plugin asks for")
	replace := cmd.Flags().Bool("replace", false, "let it take the place of built-in tools of the same names")
	pairs := cmd.Flags().StringArray("set", nil, "a setting, as KEY=VALUE (repeatable)")
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) (err error) {
		in := registry.Install{Database: *database, Replace: *replace, Approve: approver(cmd, *yes)}
		if in.Settings, err = parsePluginSettings(*pairs); err != nil {
			return err
		}
		if in.File, err = source.read(cmd, args[0]); err != nil {
			return err
		}
		advise(cmd, "Loading and checking %s…", in.File.Name)
		plan, err := h.Registry.Install(cmd.Context(), identity.Operator, in)
		if errors.Is(err, registry.ErrDeclined) {
			return fmt.Errorf("%w; answer yes, or pass --yes", err)
		} else if err != nil {
			return err
		}
		return reportInstall(cmd, h, plan)
	})
	return cmd
}

// approver shows a plan, and asks for a yes unless it has one.
func approver(cmd *cobra.Command, yes bool) func(*registry.Plan) bool {
	return func(plan *registry.Plan) bool {
		showPlan(cmd.ErrOrStderr(), plan)
		if yes {
			return true
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Install it for %s? [y/N] ", plan.Where())
		answer, err := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		if err != nil {
			fmt.Fprintln(cmd.ErrOrStderr())
		}
		return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
	}
}

func reportInstall(cmd *cobra.Command, h *host.Host, plan *registry.Plan) error {
	plugin, err := h.Registry.Inspect(cmd.Context(), plan.Target)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Installed %s %s for %s.\n", plan.Plugin, plugin.Version, plan.Where())
	flag := ""
	if plan.Database != "" {
		flag = " --db " + plan.Database
	}
	if len(plan.Skipped) > 0 {
		advise(cmd, "These databases keep a version of their own: %s.", strings.Join(plan.Skipped, ", "))
	}
	if plugin.Status == registry.StatusDisabled {
		advise(cmd, "It is disabled. To serve it: cellarer plugin enable %s%s", plan.Plugin, flag)
	}
	for _, setting := range plugin.Unset {
		advise(cmd, "It needs a setting: cellarer plugin set %s %s=VALUE%s", plan.Plugin, setting, flag)
	}
	for _, secret := range plan.Asks[abi.Secrets] {
		advise(cmd, "It needs a secret: cellarer plugin secret set %s %s%s", plan.Plugin, secret, flag)
	}
	return nil
}

// pluginSource reads a plugin from a file or an OCI registry.
type pluginSource struct {
	manifest string
	client   oci.Client
}

func addPluginSourceFlags(cmd *cobra.Command) *pluginSource {
	source := &pluginSource{client: oci.Client{Credentials: oci.DockerCredentials}}
	cmd.Flags().StringVar(&source.manifest, "manifest", "", "the manifest, in JSON, of a module that was built for Extism")
	cmd.Flags().BoolVar(&source.client.PlainHTTP, "plain-http", false, "reach the OCI registry without TLS")
	return source
}

func (s *pluginSource) read(cmd *cobra.Command, name string) (file registry.File, err error) {
	if strings.HasPrefix(name, oci.Scheme) {
		file, err = s.pull(cmd, name)
	} else {
		file.Name = name
		file.Content, err = readPluginFile(name)
	}
	if err != nil || s.manifest == "" {
		return file, err
	}
	manifest, err := readPluginFile(s.manifest)
	if err != nil {
		return file, err
	}
	return file.WithManifest(manifest)
}

func (s *pluginSource) pull(cmd *cobra.Command, reference string) (registry.File, error) {
	artifact, pinned, err := s.client.Pull(cmd.Context(), reference, sandbox.MaxModuleBytes)
	repository, _, _ := strings.Cut(pinned, "@")
	file := registry.File{Name: path.Base(repository) + ".wasm", Content: artifact.Content, Origin: pinned}
	if artifact.JavaScript {
		file.Name = path.Base(repository) + ".js"
	}
	return file, err
}

func readPluginFile(name string) ([]byte, error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return nil, abi.Errorf(abi.CodeInvalid, "%s is a folder", name).WithHint("name the .js file, or the .wasm file that `cellarer plugin build` makes")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, sandbox.MaxModuleBytes+1))
	if len(content) > sandbox.MaxModuleBytes {
		return nil, abi.Errorf(abi.CodeLimit, "%s is larger than the %d MiB that a plugin may have", name, sandbox.MaxModuleBytes>>20)
	}
	return content, err
}

func newPluginPushCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "push FILE REFERENCE",
		Short:   "Check a plugin and store it in an OCI registry",
		Long:    "It prints the reference to install from, pinned by digest. Without a tag, the plugin's version is the tag. Credentials are those of `docker login` or `oras login`.",
		Example: "  cellarer plugin push billing.wasm oci://registry.example.com/billing",
		Args:    cobra.ExactArgs(2),
	}
	source := addPluginSourceFlags(cmd)
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
		file, err := source.read(cmd, args[0])
		if err != nil {
			return err
		}
		release, err := h.Registry.Examine(cmd.Context(), file)
		if err != nil {
			return err
		}
		pinned, err := source.client.Push(cmd.Context(), args[1], release.Manifest.Version, oci.Artifact{JavaScript: file.JavaScript(), Content: file.Content})
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), pinned)
		}
		return err
	})
	return cmd
}
