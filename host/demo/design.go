package demo

import (
	"embed"
	"encoding/json"
	"io/fs"

	"cellarer/sdk/abi"
)

//go:embed design/*.json
var designFiles embed.FS

// Design returns the arguments of the one write_model that builds the company's apps.
func Design() (*abi.WriteModel, error) {
	names, err := fs.Glob(designFiles, "design/*.json")
	if err != nil {
		return nil, err
	}
	var whole abi.WriteModel
	for _, name := range names {
		text, err := designFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		var part abi.WriteModel
		if err := json.Unmarshal(text, &part); err != nil {
			return nil, err
		}
		whole.Create, whole.Update = append(whole.Create, part.Create...), append(whole.Update, part.Update...)
	}
	return &whole, nil
}
