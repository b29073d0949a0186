package modelling

import (
	"cmp"
	"context"
	"errors"
	"strings"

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
	written, err := s.Write(ctx, agent, &abi.WriteModel{Update: []abi.Item{itemOf(model.PartKind(args.Kind), args.ID, set)}})
	if failed, ok := errors.AsType[*abi.Error](err); ok && strings.HasPrefix(failed.Message, string(opUpdate)) { // the caller sent no such array
		plain := *failed
		_, plain.Message, _ = strings.Cut(failed.Message, "): ")
		return nil, &plain
	}
	return written, err
}
