package admin

import (
	"errors"
	"io"

	"cellarer/host/registry"
	"cellarer/sdk/abi"
)

// review is a plan that waits for a yes.
type review struct {
	*registry.Plan

	Capabilities []capability
}

// Approval names the file and what it follows. The file comes a second time
// with the yes, so that no node has to keep it, and the yes holds for no other.
func (r review) Approval() string {
	if r.From == nil {
		return r.Release.Digest
	}
	return r.Release.Digest + " " + r.From.Digest
}

func (v *visit) installForm() error { return v.showInstall(nil) }

func (v *visit) showInstall(waiting *review) error {
	return v.show("plugins", "plugin_install.html", v.T("Install a plugin"), v.PostForm, waiting)
}

func (v *visit) install() error {
	file, err := v.postedPlugin()
	if err == nil && !v.isAdministrator() {
		err = v.checkForAdmin(file)
	}
	if err != nil {
		return v.again(err, v.installForm)
	}
	var asked review
	plan, err := v.Registry.Install(v.Context(), v.by, registry.Install{
		File: file, Database: v.database, Replace: v.Field("replace") != "",
		Approve: func(plan *registry.Plan) bool {
			asked.Plan = plan
			return v.Field("approve") == asked.Approval()
		},
	})
	switch {
	case errors.Is(err, registry.ErrDeclined):
		var added abi.Capabilities
		if asked.From != nil {
			added = asked.Asks
		}
		asked.Capabilities = capabilitiesOf(asked.Release.Manifest.Capabilities, added)
		return v.showInstall(&asked)
	case err != nil:
		return v.again(err, v.installForm)
	}
	return v.Done(nil, v.T("{0} {1} is installed.", plan.Plugin, plan.Release.Manifest.Version), v.path("plugins", plan.Plugin))
}

func (v *visit) postedPlugin() (registry.File, error) {
	upload, header, err := v.FormFile("file")
	if err != nil {
		return registry.File{}, invalid(v.T("Choose a .js or .wasm file."))
	}
	defer upload.Close()
	content, err := io.ReadAll(upload)
	return registry.File{Name: header.Filename, Content: content}, err
}

// checkForAdmin keeps an admin's plugin from what is the server's: the private
// addresses that plugins may be allowed, and what was set for all databases under its name.
func (v *visit) checkForAdmin(file registry.File) error {
	release, err := v.Registry.Examine(v.Context(), file)
	if err != nil {
		return err
	}
	if release.Manifest.Capabilities.Has(abi.HTTP) {
		return v.forbid(v.T("This plugin sends requests from the server, so only Administrator can install it."))
	}
	shared, err := v.Registry.Shared(v.Context(), release.Manifest.Name)
	if err == nil && (shared.Installed || shared.Settings) {
		return v.forbid(v.T("Administrator manages the plugin {0} for all databases. Give yours another name.", release.Manifest.Name))
	}
	return err
}
