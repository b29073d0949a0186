package app

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"cellarer/host/usage"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

const (
	// saveAttempts bounds how often a save starts again because the entity changed under it.
	saveAttempts = 5
	newID        = "$new"
)

func (p *pages) serveForm(v *screen.Visit) error {
	start := time.Now()
	form, err := formOf(v)
	if err != nil {
		return err
	}
	if v.Var("id") == "" && v.Caller.Anonymous() {
		return needsMember(v)
	}
	defer p.Usage.Note(v.Context(), v.Caller, usage.Form, v.Form, start)
	e, err := p.open(v, form)
	if err != nil {
		return err
	}
	return e.show(http.StatusOK)
}

// submitForm saves what has been changed, and then does what the button that was pressed stands for.
func (p *pages) submitForm(v *screen.Visit) error {
	start := time.Now()
	// Another tab may have changed the language since, and with it what 1,500 means.
	v.Locale = p.site.Locale(cmp.Or(v.PostFormValue("typed_in"), v.Lang))
	if v.Caller.Anonymous() && v.PostFormValue("button") == "" {
		return needsMember(v)
	}
	form, err := formOf(v)
	if err != nil {
		return err
	}
	defer p.Usage.Note(v.Context(), v.Caller, usage.Form, v.Form, start)
	for attempt := 1; ; attempt++ {
		e, err := p.open(v, form)
		if err != nil {
			return err
		}
		if v.PostFormValue("action") == "delete" && e.entity != nil {
			return e.delete()
		}
		if err := e.readPosted(); err != nil {
			return err
		}
		if e.hasFieldErrors() {
			return e.show(http.StatusUnprocessableEntity)
		}
		id, saved, err := e.save()
		if err == nil {
			return e.proceed(id, saved)
		}
		if attempt == saveAttempts || !e.isOvertaken(err) {
			return e.refuse(err)
		}
	}
}

func (e *editor) hasFieldErrors() bool {
	return slices.ContainsFunc(e.fields, func(f *field) bool { return f.Error != "" })
}

// save writes the changes, if there are any, and returns the entity's id.
func (e *editor) save() (id any, saved bool, err error) {
	changes := e.changes()
	if e.entity != nil {
		if len(changes) > 0 {
			_, err = e.Write(abi.Change{Op: abi.OpUpdate, Type: e.t.Name, ID: e.entity.id(), Values: changes, IfMatch: e.entity.text("_version")})
		}
		return e.entity.id(), len(changes) > 0, err
	}
	write := abi.Write{Changes: []abi.Change{{Op: abi.OpCreate, Type: e.t.Name, ID: newID, Values: changes}}}
	if once := e.PostFormValue("once"); once != "" { // a form that is sent twice makes one entity
		write.IdempotencyKey = "form " + fingerprint([]byte(once)) + fingerprint([]byte(screen.Spell(changes)))
	}
	written, err := screen.Ask[abi.Written](e.Visit, "write_entities", write)
	if err != nil {
		return nil, false, err
	}
	return written.IDs[newID], true, nil
}

// isOvertaken reports whether a save failed because the entity has changed since this request read it.
func (e *editor) isOvertaken(err error) bool {
	if e.entity == nil || !screen.HasCode(err, abi.CodeConflict) {
		return false
	}
	now, err := readEntity(e.Visit, e.t, e.entity.id())
	return err == nil && now.text("_version") != e.entity.text("_version")
}

// proceed leads on from an entity that is saved.
func (e *editor) proceed(id any, saved bool) error {
	said := e.T("Nothing has changed.")
	if saved {
		said = e.T("Saved.")
	}
	next := e.path(id)
	switch name := e.PostFormValue("button"); {
	case name != "":
		return e.press(name, id, saved)
	case e.entity != nil:
	case e.PostFormValue("action") == "another" || !e.canRead(id):
		next = e.URL.RequestURI()
	default:
		next = e.Next(next)
	}
	e.Flash(said)
	return e.leave(next)
}

func (e *editor) canRead(id any) bool {
	return e.Do("get_entity", abi.Get{Type: e.t.Name, ID: id, Props: []string{"_id"}}, nil) == nil
}

// delete leads to the entity's history, where it can be brought back.
func (e *editor) delete() error {
	id := e.entity.id()
	written, err := screen.Ask[abi.Written](e.Visit, "delete_entities", abi.Delete{Type: e.t.Name, IDs: []any{id}})
	if err != nil {
		if failed := e.readPosted(); failed != nil {
			return failed
		}
		text, ok := e.Explain(err)
		if !ok {
			return err
		}
		e.problem = page.Sentence(text)
		return e.show(page.StatusOf(err))
	}
	e.Flash(e.T("“{0}” has been deleted.", e.entity.title()))
	if written.ChangeID == "" {
		return e.leave(e.TypePath(e.t.Name))
	}
	return e.leave(e.EntityPath(e.t.Name, id) + "/history")
}

// leave tells the script where to go. If it followed a redirect, it would use up the message for the next page.
func (e *editor) leave(path string) error {
	if !e.WantsJSON() {
		return e.Redirect(path)
	}
	return e.JSON(http.StatusOK, struct {
		Location string `json:"location"`
	}{e.Link(path)})
}
