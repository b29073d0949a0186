package registry

import "context"

// Shared is what has been decided about a plugin's name for all databases. It
// is not for the admin of one of them to overrule or to inherit.
type Shared struct {
	Installed bool
	// Settings says that some have a value.
	Settings bool
	// Disabled holds the tools that are switched off, and the empty name if the plugin is.
	Disabled map[string]bool
}

// Shared describes a plugin's name, whether or not anything is installed under it.
func (r *Registry) Shared(ctx context.Context, plugin string) (Shared, error) {
	s, err := r.read(ctx)
	if err != nil {
		return Shared{}, err
	}
	everywhere := Target{Plugin: plugin}
	shared := Shared{Installed: s.installs[everywhere] != nil, Disabled: map[string]bool{}}
	for key, value := range s.options {
		switch key {
		case optionKey{everywhere, optionSetting, key.name}:
			shared.Settings = true
		case optionKey{everywhere, optionSwitch, key.name}:
			shared.Disabled[key.name] = value == switchOff
		}
	}
	return shared, nil
}
