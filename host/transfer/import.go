package transfer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"cellarer/host/entities"
	"cellarer/host/model"
	"cellarer/host/transfer/sheet"
	"cellarer/sdk/abi"
)

// Imported is the result of an import.
type Imported struct {
	Type string `json:"type"`
	// NewProperties is set if the type was made.
	NewProperties []Property `json:"new_properties,omitempty"`
	Key           []string   `json:"key,omitempty"`
	Created       int        `json:"created"`
	// Updated counts the rows that found an entity, changed or not.
	Updated  int    `json:"updated"`
	ChangeID string `json:"change_id,omitempty"`
	DryRun   bool   `json:"dry_run,omitempty"`
	// Notes say what was left out or assumed.
	Notes []string `json:"notes,omitempty"`
}

// Property is a property that was made for a column.
type Property struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Scale int    `json:"scale,omitempty"`
}

// Import writes a file's rows as entities, all or none, under the agent's rights.
func Import(ctx context.Context, service *entities.Service, agent entities.Agent, path string, options Options) (*Imported, error) {
	options.File.LikelySheet, options.keepsCounters = options.Type, agent.Caller.Admin
	file, err := sheet.Open(path, options.File)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	name := cmp.Or(options.Type, file.Name)
	existing, err := service.EntityType(ctx, agent, name)
	if missing, ok := errors.AsType[*abi.Error](err); err != nil && (!ok || missing.Code != abi.CodeNotFound || !agent.Caller.Admin) {
		return nil, err
	}
	p, err := newPlan(ctx, file, &options, existing)
	if err != nil {
		return nil, err
	}
	args := entities.Import{Type: name, Columns: p.properties(), Key: p.key, DryRun: options.DryRun, NoHistory: options.NoHistory, NoScripts: options.NoScripts}
	result := &Imported{Type: name, Key: p.key, DryRun: options.DryRun, Notes: p.notes}
	if existing != nil {
		result.Type = existing.Name
	} else {
		args.New, result.NewProperties = p.definitions()
	}
	written, err := service.Import(ctx, agent, args, p.values(ctx))
	if err != nil {
		return nil, p.explain(err)
	}
	result.Created, result.Updated, result.ChangeID = written.Created, written.Updated, written.ChangeID
	return result, nil
}

func (p *plan) definitions() (definitions []model.Definition, properties []Property) {
	for _, c := range p.columns {
		definitions = append(definitions, model.Definition{Name: c.property, Type: model.Type{Kind: c.kind, Scale: c.scale}, Zoned: c.hasZone})
		properties = append(properties, Property{c.property, c.kind.String(), c.scale})
	}
	return definitions, properties
}

// explain names the cure where a new type's `id` column turns out to be no key.
func (p *plan) explain(err error) error {
	fault, ok := errors.AsType[*abi.Error](err)
	at := slices.IndexFunc(p.columns, (*column).isNewKey)
	if !ok || at < 0 || !strings.Contains(fault.Message, "`"+p.columns[at].property+"` must be unique") {
		return err
	}
	return fault.WithHint("a column `id` becomes the type's key; if it is none, rename it, as with --map %q", p.columns[at].header+"=source_id")
}
