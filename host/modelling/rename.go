package modelling

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"cellarer/host/exactjson"
	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// Rename is rename.
func (s *Service) Rename(ctx context.Context, agent Agent, args *abi.Rename) (*abi.ModelWritten, error) {
	if args.Kind == string(model.IndexKind) {
		return nil, invalid("", "an index has no label")
	}
	set := struct {
		Label model.Label `json:"label"`
	}{model.Label{cmp.Or(args.Language, model.DefaultLanguage): args.Label}}
	written, err := s.write(ctx, agent, request{&abi.WriteModel{Update: []abi.Item{itemOf(model.PartKind(args.Kind), args.ID, set)}}, true})
	if failed, ok := errors.AsType[*abi.Error](err); ok && strings.HasPrefix(failed.Message, string(opUpdate)) { // the caller sent no such array
		plain := *failed
		_, plain.Message, _ = strings.Cut(failed.Message, "): ")
		return nil, &plain
	}
	return written, err
}

// keepDefaultLabel spells out the label that an element has had from its name.
// Otherwise its first translation, as its only label, would be shown in every language.
func (w *work) keepDefaultLabel(it *item) {
	var label model.Label
	if json.Unmarshal(it.set["label"], &label) != nil || it.kind == model.ControlKind || len(elementOf(w.design, it.key()).Label) > 0 {
		return
	}
	name := it.id
	if it.kind == model.PropertyKind {
		name, _ = w.propertyName(it.id) // only a temporary id can fail
	}
	if _, given := label[model.DefaultLanguage]; !given {
		label[model.DefaultLanguage] = model.Humanize(name)
		it.set["label"] = exactjson.Encode(label)
	}
}
