package scripts

import (
	"context"
	_ "embed"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cellarer/host/entities"
	"cellarer/host/gate"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/sandbox"
	"cellarer/host/usage"
	"cellarer/sdk/abi"
)

//go:embed harness.js
var harness string

const (
	// harnessFile is the name by which the interpreter knows the harness.
	harnessFile = "cellarer:scripts"
	// DefaultTimeLimit is short, since a script may hold its database's only writer.
	DefaultTimeLimit = 5 * time.Second
	keptDatabases    = 256
)

// operations are what a script may call. The rest reach outside the
// transaction, or make no sense in the middle of a change.
var operations = []string{
	"list_entity_types", "get_entity_type", "search_entities", "get_entity", "aggregate_entities", "run_query", "explain_access", "read_attachment",
	"write_entities", "delete_entities", "write_attachment", "share_entity",
}

// Options are the parts that a runner works with.
type Options struct {
	Sandbox *sandbox.Sandbox
	// Operations holds those that scripts may call, and may hold others.
	Operations []gate.Operation
	Usage      *usage.Log
	// Logger takes what scripts print, and their faults.
	Logger *slog.Logger
}

// Runner runs the scripts of all databases. It is safe for concurrent use.
type Runner struct {
	// TimeLimit is how long one run of a script may take, with all that it calls.
	TimeLimit time.Duration

	opts    Options
	gate    *gate.Gate
	writes  map[string]bool
	checker *sandbox.Module

	mu      sync.Mutex
	modules *lru.Cache[string, *loaded]
}

// loaded is the module that holds all of one database's scripts.
type loaded struct {
	design *model.Design
	source string
	module *sandbox.Module
}

// New returns a runner. It loads nothing until a script is checked or run.
func New(opts Options) *Runner {
	r := &Runner{TimeLimit: DefaultTimeLimit, opts: opts, writes: map[string]bool{}}
	offered := slices.DeleteFunc(slices.Clone(opts.Operations), func(op gate.Operation) bool { return !slices.Contains(operations, op.Name) })
	for _, op := range offered {
		r.writes[op.Name] = op.Needs == abi.DataWrite
	}
	r.gate, r.checker = gate.New(offered...), r.newModule(sourceOf(nil))
	r.modules, _ = lru.NewWithEvict(keptDatabases, func(_ string, l *loaded) { l.module.Release() }) // it fails only for a size below one
	return r
}

// Open returns an interpreter for one request.
func (r *Runner) Open(caller *identity.Caller, design *model.Design) entities.Interpreter {
	// A rule holds whatever the token's scopes and the tool's capabilities are.
	unscoped := *caller
	unscoped.Scopes = identity.ScopeRead | identity.ScopeWrite
	return &interpreter{Runner: r, caller: &unscoped, module: r.moduleOf(caller.Database, design)}
}

func (r *Runner) moduleOf(database string, design *model.Design) *sandbox.Module {
	r.mu.Lock()
	defer r.mu.Unlock()
	kept, ok := r.modules.Get(database)
	if ok && kept.design == design {
		return kept.module
	}
	if source := sourceOf(design.Scripts); !ok || source != kept.source {
		r.modules.Remove(database)
		kept = &loaded{source: source, module: r.newModule(source)}
		r.modules.Add(database, kept)
	}
	kept.design = design
	return kept.module
}

func (r *Runner) newModule(source string) *sandbox.Module {
	read := func(context.Context) ([]byte, error) { return []byte(source), nil }
	return r.opts.Sandbox.Module(sandbox.Source{Name: harnessFile, JavaScript: true, Read: read})
}

// sourceOf returns the harness with the scripts, which it holds as data.
func sourceOf(scripts []*model.Script) string {
	type entry struct {
		Name   string      `json:"name"`
		Event  model.Event `json:"event"`
		Source string      `json:"source"`
	}
	entries := make([]entry, len(scripts))
	for i, s := range scripts {
		entries[i] = entry{s.Name, s.Event, s.Source}
	}
	encoded, _ := json.Marshal(entries) // texts always encode
	return "(function () {" + harness + "\nload(" + string(encoded) + ");})();"
}
