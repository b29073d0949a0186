package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"cellarer/sdk/abi"
)

const maxCapabilityItems = 500

// capabilityLists says what the list beside each capability holds, if anything.
var capabilityLists = map[abi.Capability]string{
	abi.DataRead:    `entity types, or "*" for all`,
	abi.DataWrite:   `entity types, or "*" for all`,
	abi.ModelRead:   "",
	abi.ModelWrite:  "",
	abi.InsightRead: "",
	abi.DocsRead:    "",
	abi.HTTP:        "hosts",
	abi.Secrets:     "names of secrets",
	abi.KV:          "",
}

func checkCapabilities(capabilities abi.Capabilities) error {
	for _, capability := range slices.Sorted(maps.Keys(capabilities)) {
		items := capabilities[capability]
		holds, known := capabilityLists[capability]
		switch {
		case !known:
			return fmt.Errorf("there is no capability %q; there are %v", capability, slices.Sorted(maps.Keys(capabilityLists)))
		case holds == "" && len(items) > 0:
			return fmt.Errorf("the capability `%s` takes an empty list", capability)
		case holds != "" && (len(items) == 0 || len(items) > maxCapabilityItems || slices.ContainsFunc(items, unreadable)):
			return fmt.Errorf("the capability `%s` needs a list of 1 to %d %s", capability, maxCapabilityItems, holds)
		}
	}
	return nil
}

// unreadable reports whether an item could mislead the person who approves it.
func unreadable(item string) bool {
	return item == "" || strings.ContainsFunc(item, func(r rune) bool { return !unicode.IsGraphic(r) })
}

// narrow returns the capabilities of a part of a plugin: those that it asks
// for, or else the plugin's, and none that writes if it only reads.
func narrow(plugin, asked abi.Capabilities, readOnly bool) (abi.Capabilities, error) {
	if asked == nil {
		asked = plugin
	} else if err := checkWithin(plugin, asked); err != nil {
		return nil, err
	}
	granted := abi.Capabilities{}
	maps.Copy(granted, asked)
	if readOnly {
		delete(granted, abi.DataWrite)
		delete(granted, abi.ModelWrite)
	}
	return granted, nil
}

func checkWithin(plugin, asked abi.Capabilities) error {
	if err := checkCapabilities(asked); err != nil {
		return err
	}
	for _, capability := range slices.Sorted(maps.Keys(asked)) {
		held := plugin[capability]
		if !plugin.Has(capability) {
			return fmt.Errorf("it asks for `%s`, which the plugin does not", capability)
		}
		if (capability == abi.DataRead || capability == abi.DataWrite) && slices.Contains(held, abi.AllTypes) {
			continue
		}
		for _, item := range asked[capability] {
			if !slices.Contains(held, item) {
				return fmt.Errorf("it asks for `%s` on %q, which the plugin does not", capability, item)
			}
		}
	}
	return nil
}

func changesAnything(capabilities abi.Capabilities) bool {
	return slices.ContainsFunc([]abi.Capability{abi.DataWrite, abi.ModelWrite, abi.HTTP, abi.KV}, capabilities.Has)
}
