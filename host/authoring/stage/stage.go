package stage

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/segmentio/encoding/json"

	"cellarer/host"
	"cellarer/host/identity"
	"cellarer/host/outbound"
	"cellarer/host/pluginlog"
	"cellarer/host/registry"
	"cellarer/host/sandbox"
	"cellarer/sdk/abi"
	"cellarer/sdk/plugintest/scene"
)

const database = "test"

// stage is a scene that has been set.
type stage struct {
	home     string
	host     *host.Host
	services *services
	log      pluginlog.Query
}

// open sets a scene whose relative paths start at dir.
func open(ctx context.Context, s *scene.Scene, dir string, plugin registry.File) (_ *stage, err error) {
	st := &stage{}
	if st.home, err = os.MkdirTemp("", "cellarer-stage"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, st.close())
		}
	}()
	if st.services, err = startServices(s.Services); err != nil {
		return nil, err
	}
	st.host, err = host.Open(ctx, host.Options{
		Home: st.home, ModuleCache: sandbox.SharedCacheDir(), Network: st.services.network(), Logger: slog.Default(),
	})
	if err != nil {
		return nil, err
	}
	if err := st.populate(ctx, s, dir); err != nil {
		return nil, err
	}
	return st, st.install(ctx, s, plugin)
}

func (st *stage) install(ctx context.Context, s *scene.Scene, plugin registry.File) error {
	plan, err := st.host.Registry.Install(ctx, identity.Operator, registry.Install{
		File: plugin, Database: database, Settings: s.Settings, Replace: true, Approve: func(*registry.Plan) bool { return true },
	})
	if err != nil {
		return err
	}
	st.log.Plugin = plan.Plugin
	for name, value := range s.Secrets {
		if _, err := st.host.Registry.SetSecret(ctx, identity.Operator, plan.Target, outbound.Secret{Name: name, Value: value}); err != nil {
			return err
		}
	}
	return st.host.Allowances.Allow(ctx, identity.Operator, servicesAddress)
}

func (st *stage) close() (err error) {
	if st.host != nil {
		err = st.host.Close()
	}
	if st.services != nil {
		st.services.close()
	}
	return errors.Join(err, os.RemoveAll(st.home))
}

// call fails only if the call could not be made. A failure of the call itself
// is a part of its outcome.
func (st *stage) call(ctx context.Context, call *scene.Call) (outcome scene.Outcome, err error) {
	caller, err := st.host.Identity.Caller(ctx, database, cmp.Or(call.As, identity.Administrator))
	if err != nil {
		return outcome, err
	}
	result, err := st.dispatch(ctx, caller, call, registry.Exchange{
		Progress: func(report abi.Progress) { outcome.Progress = append(outcome.Progress, report) },
	})
	if err != nil && !errors.As(err, &outcome.Error) {
		return outcome, err
	}
	outcome.JSON, outcome.Content, outcome.Requests = result.JSON, result.Content, st.services.received()
	lines, err := st.host.PluginLog.Read(ctx, st.log)
	for _, line := range lines {
		outcome.Log, st.log.After = append(outcome.Log, line.Text), line.ID
	}
	return outcome, err
}

func (st *stage) dispatch(ctx context.Context, caller *identity.Caller, call *scene.Call, exchange registry.Exchange) (sandbox.Result, error) {
	plugins := st.host.Registry
	switch {
	case call.Tool != "":
		return plugins.Call(ctx, caller, call.Tool, call.Args, exchange)
	case call.Resource != "":
		return plugins.ReadResource(ctx, caller, call.Resource, exchange)
	case call.Prompt != "":
		var args map[string]string
		if call.Args != nil && json.Unmarshal(call.Args, &args) != nil {
			return sandbox.Result{}, errors.New("a prompt's args must be an object of strings")
		}
		return plugins.GetPrompt(ctx, caller, call.Prompt, args, exchange)
	}
	return sandbox.Result{}, errors.New("a call must name a tool, a resource or a prompt")
}
