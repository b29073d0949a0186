package modelling

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/database"
	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// errRehearsed rolls a dry run back.
var errRehearsed = errors.New("a dry run")

// Write is write_model.
func (s *Service) Write(ctx context.Context, agent Agent, args *abi.WriteModel) (*abi.ModelWritten, error) {
	return s.write(ctx, agent, request{WriteModel: args})
}

// request is a call of write_model, or one of rename in that form.
type request struct {
	*abi.WriteModel

	renames bool
}

func (s *Service) write(ctx context.Context, agent Agent, args request) (*abi.ModelWritten, error) {
	count := len(args.Create) + len(args.Update) + len(args.Delete)
	switch {
	case count == 0:
		return nil, invalid("give items in `create`, `update` or `delete`", "there is nothing to write")
	case count > MaxItems:
		return nil, abi.Errorf(abi.CodeLimit, "the call has %d items", count).WithHint("send %d at most", MaxItems)
	}
	if slices.ContainsFunc(slices.Concat(args.Create, args.Update), func(it abi.Item) bool { return it.Kind == string(model.ScriptKind) }) {
		if err := s.WarmScripts(ctx); err != nil {
			return nil, explain(err)
		}
	}
	written, err := s.writeFirst(ctx, agent, args, count)
	if failed, ok := errors.AsType[*itemError](err); ok && args.Atomic != nil && !*args.Atomic {
		return nil, s.writeBefore(ctx, agent, args, failed)
	}
	return written, explain(err)
}

// writeBefore writes the items before one that failed. If one of those needs
// an item that comes later, it stops before that one in turn.
func (s *Service) writeBefore(ctx context.Context, agent Agent, args request, failed *itemError) error {
	report, count := *failed.err, failed.order
	report.IDs = map[string]any{}
	var obstacle *itemError
	for count > 0 {
		written, err := s.writeFirst(ctx, agent, args, count)
		if earlier, ok := errors.AsType[*itemError](err); ok {
			count, obstacle = earlier.order, earlier
			continue
		} else if err != nil {
			return explain(err)
		}
		for temporary, id := range written.IDs {
			report.IDs[temporary] = id
		}
		report.ChangeID = written.ChangeID
		break
	}
	report.Written = &count
	if obstacle != nil {
		report.Message += fmt.Sprintf(". Writing stopped earlier, after %d items, since without the later ones %s", count, obstacle.err.Message)
	}
	if args.DryRun {
		report.Message += ". This was a dry run, so nothing is written"
	}
	return &report
}

// writeFirst writes the first items of a call in one transaction.
func (s *Service) writeFirst(ctx context.Context, agent Agent, args request, count int) (*abi.ModelWritten, error) {
	db, record, err := s.open(ctx, agent)
	if err != nil {
		return nil, err
	}
	if record.ReadOnly {
		return nil, abi.Errorf(abi.CodeForbidden, "the database `%s` takes no changes", record.Name).WithHint("`cellarer db set %s read_only=false` opens it", record.Name)
	}
	members, err := s.Directory.Members(ctx, record.Name)
	if err != nil {
		return nil, err
	}
	var w *work
	changeID := uuid.Must(uuid.NewV7()).String()
	err = db.Remodel(ctx, func(r *database.Remodelling) (err error) {
		w = &work{service: s, caller: agent.Caller, members: members, allowDataLoss: args.AllowDataLoss || args.DryRun, renames: args.renames}
		if w.items, err = parseItems(args.WriteModel, count); err != nil {
			return err
		}
		if err := w.run(ctx, r); err != nil {
			return err
		}
		if args.DryRun {
			return errRehearsed
		}
		r.Record = w.record(changeID, agent.Tool, &view{survey: newSurvey(r.Before, r.PolicyBefore), caller: agent.Caller, members: members})
		r.InCatalog = func(ctx context.Context, tx bun.Tx) error { return w.tellCatalog(ctx, tx, changeID) }
		return nil
	})
	if errors.Is(err, errRehearsed) {
		return w.result(""), nil
	} else if err != nil {
		return nil, err
	}
	return w.result(changeID), nil
}

func (w *work) tellCatalog(ctx context.Context, tx bun.Tx, changeID string) error {
	s, by := w.service, audit.Actor{User: w.caller.User, Client: w.caller.Client}
	if len(w.memberships) > 0 {
		if err := s.Directory.SetGroupsIn(ctx, tx, by, w.caller.Database, w.memberships); err != nil {
			return err
		}
	}
	return audit.Write(ctx, tx, audit.Change(s.Now(), by, w.caller.Database, "model", w.summary()+"; change "+changeID))
}
