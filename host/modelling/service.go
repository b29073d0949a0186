package modelling

import (
	"context"
	"time"

	"cellarer/host/database"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// Service offers the operations on models.
type Service struct {
	Databases *database.Set
	Directory *identity.Directory
	// CheckScript says why a script could not run on a model.
	CheckScript func(context.Context, *model.Model, *model.Script) error
	// WarmScripts loads what CheckScript needs, so that no transaction waits for that.
	WarmScripts func(context.Context) error
	Now         func() time.Time
}

// Agent is a tool at work for a caller, who must be an admin.
type Agent struct {
	Caller *identity.Caller
	Tool   string
}

func (s *Service) open(ctx context.Context, agent Agent) (*database.Database, *store.Database, error) {
	if !agent.Caller.Admin {
		return nil, nil, abi.Errorf(abi.CodeForbidden, "only admins may read or change the model")
	}
	return s.Databases.Of(ctx, agent.Caller)
}
