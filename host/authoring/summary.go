package authoring

import (
	"fmt"
	"strings"

	"cellarer/sdk/abi"
)

// Summary says in one line what a plugin is and offers.
func Summary(manifest *abi.Manifest) string {
	var offers []string
	for _, tool := range manifest.Tools {
		offers = append(offers, tool.Name)
	}
	for _, resource := range manifest.Resources {
		offers = append(offers, "resource "+resource.Name)
	}
	for _, prompt := range manifest.Prompts {
		offers = append(offers, "prompt "+prompt.Name)
	}
	return fmt.Sprintf("%s %s (%s)", manifest.Name, manifest.Version, strings.Join(offers, ", "))
}
