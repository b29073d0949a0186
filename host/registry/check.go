package registry

import (
	"fmt"
	"maps"
	"slices"

	"cellarer/host/outbound"
	"cellarer/host/toolschema"
	"cellarer/sdk/abi"
)

// Check refuses a manifest that the sandbox can run but the server could not
// offer: one with a schema that clients refuse, or a host that is none.
func Check(manifest *abi.Manifest) error {
	for _, tool := range manifest.Tools {
		if tool.Name == "me" {
			return abi.Errorf(abi.CodeInvalid, "the tool name `me` belongs to the custom API").WithHint("rename the tool")
		}
		if _, err := toolschema.Compile(tool.Input); err != nil {
			return abi.Errorf(abi.CodeInvalid, "the input schema of `%s` is refused: %v", tool.Name, err)
		}
		if _, err := toolschema.Compile(tool.Output); err != nil {
			return abi.Errorf(abi.CodeInvalid, "the output schema of `%s` is refused: %v", tool.Name, err)
		}
	}
	return outbound.Hosts(manifest.Capabilities[abi.HTTP]).Check()
}

// offerings names what a manifest offers, as each must be unique in a database.
func offerings(manifest *abi.Manifest) []string {
	var names []string
	for _, tool := range manifest.Tools {
		names = append(names, fmt.Sprintf("the tool `%s`", tool.Name))
	}
	for _, resource := range manifest.Resources {
		names = append(names, fmt.Sprintf("the resource `%s%s`", resource.URI, resource.URITemplate))
	}
	for _, prompt := range manifest.Prompts {
		names = append(names, fmt.Sprintf("the prompt `%s`", prompt.Name))
	}
	return names
}

// checkNames refuses a state in which, in some database, the plugin offers a
// name that another does. Disabled plugins count, so enabling cannot clash.
func (s *state) checkNames(plugin string) error {
	databases := map[string]bool{}
	for t := range s.installs {
		databases[t.Database] = true
	}
	for _, database := range slices.Sorted(maps.Keys(databases)) {
		if err := s.checkNamesOf(Target{plugin, database}); err != nil {
			return err
		}
	}
	return nil
}

func (s *state) checkNamesOf(t Target) error {
	own := s.release(t)
	if own == nil {
		return nil
	}
	names := offerings(own.Manifest)
	for _, other := range s.pluginsIn(t.Database) {
		if shared := intersection(names, offerings(other.Manifest)); other != own && len(shared) > 0 {
			return abi.Errorf(abi.CodeConflict, "%s of `%s` %s is also offered by the plugin `%s` in %s", shared[0], t.Plugin, own.Manifest.Version, other.Manifest.Name, t.Where()).
				WithHint("rename it, or remove the other plugin")
		}
	}
	return nil
}

func intersection(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return !slices.Contains(b, name) })
}
