package entities

import (
	"cmp"
	"context"
	"slices"

	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// maxScriptDepth is how many scripts may be running inside one another.
const maxScriptDepth = 8

// Interpreter runs the scripts of one request, and is closed when that ends.
type Interpreter interface {
	// Run runs a script. The operations that the script calls must be given a
	// context that comes from ctx, and may call Run in turn.
	Run(ctx context.Context, firing *Firing) (*Effects, error)
	Close()
}

// RunScriptsWith names what opens an [Interpreter] for a caller. It must be
// called before any write to a database that has scripts.
func (s *Service) RunScriptsWith(open func(*identity.Caller, *model.Design) Interpreter) {
	s.interpreter = open
}

// Firing is one run of one script.
type Firing struct {
	Script *model.Script
	// Entity and Old are JSON objects, and Old may be null. They hold what the
	// caller cannot see too, or hiding a property would switch a rule off.
	Entity, Old []byte
	// Form is the form that the caller is working in, if any.
	Form string
	// Writes says that the script runs in a transaction, which its writes join.
	Writes bool
	// Change takes the values that the script has given to `entity`. It is nil where it may give none.
	Change func(ctx context.Context, values map[string]any) error
	// Broken returns the failure of an operation after which the transaction cannot go on, if there has been one.
	Broken func() error
	// Candid says that the caller sees everything, and so may be told all of a failure.
	Candid bool
	// Knows reports whether the entity has a property that the caller knows of.
	Knows func(property string) bool
}

// Effects are what a script has asked of the form.
type Effects struct {
	Hidden   []string        `json:"hidden"`
	Locked   []string        `json:"locked"`
	Messages []string        `json:"messages"`
	Open     *abi.EntityName `json:"open"`
}

// stage is where the scripts of one request run. Its zero value has run none.
type stage struct {
	interpreter Interpreter
	// scripts are those of the types that have been asked about.
	scripts map[*model.EntityType]map[model.Event][]*model.Script
	// running are the scripts that have begun and not ended, outermost first.
	running []runningScript
	// defaults are the values that the source gives to what a new entity leaves out.
	defaults map[*model.EntityType]image
}

type runningScript struct {
	script *model.Script
	// entity is empty for one that is new.
	entity string
}

func (st *stage) close() {
	if st.interpreter != nil {
		st.interpreter.Close()
	}
}

// scriptsOf returns the scripts of an event, in their order.
func (st *stage) scriptsOf(design *model.Design, t *model.EntityType, event model.Event) []*model.Script {
	if len(design.Scripts) == 0 {
		return nil
	}
	byEvent, known := st.scripts[t]
	if !known {
		for _, s := range design.Scripts {
			if s.EntityType == t.Name {
				put(&byEvent, s.Event, append(byEvent[s.Event], s))
			}
		}
		for _, scripts := range byEvent {
			slices.SortFunc(scripts, func(a, b *model.Script) int {
				return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.Name, b.Name))
			})
		}
		put(&st.scripts, t, byEvent)
	}
	return byEvent[event]
}

// subject is the entity that a script is run for.
type subject struct {
	t *model.EntityType
	// old is nil for a new entity, and stored before it is.
	old, stored *found
	// pending are the values that are about to be saved.
	pending image
	// change is nil where the script may not change the entity.
	change func(changed image)
}

// run runs one script for the session's caller. w is nil outside a transaction.
func (st *stage) run(ctx context.Context, s *session, w *writer, script *model.Script, about *subject) (*Effects, error) {
	now := runningScript{script: script}
	if about.stored != nil {
		now.entity = about.stored.entity
	}
	switch {
	case now.entity != "" && slices.Contains(st.running, now): // it is writing its own entity
		return &Effects{}, nil
	case len(st.running) == maxScriptDepth:
		tooDeep := abi.Errorf(abi.CodeLimit, "the script `%s` was set off by %d others in a row", script.Name, maxScriptDepth).WithHint("look for scripts that write in a circle")
		tooDeep.Script = script.Name
		return nil, tooDeep
	}
	if st.interpreter == nil {
		st.interpreter = s.service.interpreter(s.Caller, s.Model.Design)
	}
	st.running = append(st.running, now)
	defer func() { st.running = st.running[:len(st.running)-1] }()
	ctx = context.WithValue(ctx, pinKey{}, &pin{record: s.record, snapshot: s.snapshot, writer: w})
	firing, err := st.firing(ctx, s, w, script, about)
	if err != nil {
		return nil, err
	}
	effects, err := st.interpreter.Run(ctx, firing)
	if err != nil && w == nil { // the snapshot may have grown stale under the script
		err = cmp.Or(s.read(ctx), err)
	}
	return effects, err
}

// firing is made with the session of whoever has called, however deep the script is.
func (st *stage) firing(ctx context.Context, s *session, w *writer, script *model.Script, about *subject) (*Firing, error) {
	f := &Firing{
		Script: script, Form: s.Form, Writes: w != nil, Candid: s.seesAll(),
		Broken: func() error { return nil },
		Knows:  func(name string) bool { return s.view.Sees(about.t) && about.t.Property(name, s.Has) != nil },
	}
	// Outside a transaction a writer serves only to read, and to accept values.
	if w == nil {
		w = s.reader()
	} else {
		f.Broken = func() error { return w.broken }
	}
	entity, err := st.entityOf(ctx, w, about)
	if err != nil {
		return nil, err
	}
	if f.Entity, f.Old, err = w.present(ctx, script, about, entity); err != nil {
		return nil, err
	}
	if about.change != nil {
		f.Change = func(ctx context.Context, values map[string]any) error {
			changed, err := w.takeChanges(ctx, about, entity, values)
			if err == nil {
				about.change(changed)
			}
			return err
		}
	}
	return f, nil
}
