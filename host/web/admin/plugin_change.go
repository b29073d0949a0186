package admin

import (
	"strings"

	"cellarer/host/outbound"
	"cellarer/host/registry"
)

// switchPlugin turns a tool on or off, or with none named the plugin.
func (v *visit) switchPlugin(plugin registry.Plugin) error {
	tool, back := v.Field("tool"), v.path("plugins", plugin.Plugin)
	var tools []string
	if tool != "" {
		tools = []string{tool}
	}
	if v.Field("on") == "" {
		return v.Done(v.Registry.Disable(v.Context(), v.by, v.target(), tools...), v.T("Saved."), back)
	}
	shared, err := v.Registry.Shared(v.Context(), plugin.Plugin)
	if err != nil {
		return err
	}
	if shared.Disabled[tool] && !v.isAdministrator() {
		return v.forbid(v.T("Administrator has disabled this for all databases."))
	}
	return v.Done(v.Registry.Enable(v.Context(), v.by, v.target(), tools...), v.T("Saved."), back)
}

// settingField starts the name of a setting's field.
const settingField = "setting."

// setPlugin stores only what was changed, so that the rest goes on following its default.
func (v *visit) setPlugin(plugin registry.Plugin) error {
	if !v.mayConfigure(plugin) {
		return v.needAdministrator()
	}
	changed := map[string]string{}
	lines := strings.NewReplacer("\r\n", "\n")
	for name, value := range plugin.Settings {
		if typed := lines.Replace(v.PostFormValue(settingField + name)); v.PostForm.Has(settingField+name) && typed != lines.Replace(value) {
			changed[name] = typed
		}
	}
	if err := v.Registry.Set(v.Context(), v.by, v.target(), changed); err != nil {
		return v.again(err, func() error { return v.plugin(plugin) })
	}
	return v.Done(nil, v.T("Saved."), v.path("plugins", plugin.Plugin))
}

func (v *visit) setSecret(plugin registry.Plugin) error {
	if !v.mayConfigure(plugin) {
		return v.needAdministrator()
	}
	name, back := v.Field("name"), v.path("plugins", plugin.Plugin)
	if v.Field("remove") != "" {
		return v.Done(v.Registry.DeleteSecret(v.Context(), v.by, v.target(), name), v.T("The secret is removed."), back)
	}
	hosts, err := v.Registry.SetSecret(v.Context(), v.by, v.target(), outbound.Secret{Name: name, Value: v.Field("value")})
	return v.Done(err, v.T("The secret is stored, and goes only to {0}.", strings.Join(hosts, ", ")), back)
}

func (v *visit) rollBackPlugin(plugin registry.Plugin) error {
	if !v.mayConfigure(plugin) {
		return v.needAdministrator()
	}
	back := v.path("plugins", plugin.Plugin)
	release, err := v.Registry.Rollback(v.Context(), v.by, v.target())
	if err != nil {
		return v.Done(err, "", back)
	}
	return v.Done(nil, v.T("{0} is back at version {1}.", plugin.Plugin, release.Manifest.Version), back)
}

func (v *visit) removePlugin(plugin registry.Plugin) error {
	if !v.mayConfigure(plugin) {
		return v.needAdministrator()
	}
	_, err := v.Registry.Remove(v.Context(), v.by, v.target())
	return v.Done(err, v.T("{0} is removed.", plugin.Plugin), v.path("plugins"))
}
