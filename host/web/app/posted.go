package app

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/model"
	"cellarer/host/plaintext"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

// readPosted takes in what the browser has sent, and marks the fields that cannot be saved.
func (e *editor) readPosted() error {
	for _, f := range e.fields {
		for _, in := range f.Inputs {
			if err := e.readInput(f, in); err != nil {
				return err
			}
		}
		if f.Error == "" && f.Needed && e.isLeftEmpty(f) {
			f.Error = e.T("This is required.")
		}
	}
	return e.checkTaken()
}

// readInput counts an input as changed only if it differs from what the person
// was shown. So a save never puts back an old value over somebody else's new one.
func (e *editor) readInput(f *field, in *input) (err error) {
	texts, sent := e.PostForm[in.Name]
	was := e.PostFormValue("was." + in.Name)
	upload := e.upload(in.Name)
	if upload != nil {
		texts, sent = []string{upload.Filename}, true
	}
	// An unticked box sends nothing, and a rich text is sent only once it has been edited.
	if in.posted = sent || was != "" && f.Widget != richWidget; !in.posted {
		in.Changed = false
		return nil
	}
	shown, stored, _ := strings.Cut(cmp.Or(was, in.Was), ".")
	in.Texts = tidy(texts)
	typed := f.fingerprint(in.Texts)
	if in.Changed = typed != shown && typed != f.fingerprint(in.storedTexts); !in.Changed {
		in.Texts = in.storedTexts
		return nil
	}
	var wrong mistake
	switch {
	case upload != nil:
		in.value, err = fileValue(f, upload)
	case f.Type == model.AnyType && isNumber(in.stored) && isNumber([]byte(strings.Join(in.Texts, ""))):
		in.value = decoded([]byte(in.Texts[0]))
	case f.Widget != fileWidget: // its only text is the box that removes the file
		in.value, wrong = parse(e.Locale, f, in.Texts)
	}
	if err == nil && e.entity != nil && stored != fingerprint(in.stored) {
		wrong, err = e.conflict(f, in)
	}
	f.Error = cmp.Or(f.Error, string(wrong))
	return err
}

// conflict tells of somebody else's change. The input goes back with the new
// value's fingerprint, so the next save is the person's knowing choice.
func (e *editor) conflict(f *field, in *input) (mistake, error) {
	labels, err := e.referenceLabels(f)
	var theirs []string
	for _, item := range itemsOf(f.Property, in.stored) {
		text := e.Text(f.Property, decoded(item))
		if f.References != "" {
			text = screen.Title(text, labels[text])
		}
		theirs = append(theirs, text)
	}
	if theirs == nil {
		return mistake(e.T("Somebody has emptied this while you were editing. Save again to put in your value.")), err
	}
	return mistake(e.T("Somebody has changed this to “{0}” while you were editing. Save again to replace it.", plaintext.Shorten(strings.Join(theirs, "; "), 200))), err
}

func isNumber(raw []byte) bool {
	_, is := decoded(raw).(json.Number)
	return is && json.Valid(raw)
}

// checkTaken refuses a change to a field that has been locked, hidden or
// removed since the form was shown, which would otherwise be dropped in silence.
func (e *editor) checkTaken() error {
	for key, was := range e.PostForm {
		name, isWas := strings.CutPrefix(key, "was.")
		hasInput := func(f *field) bool {
			return slices.ContainsFunc(f.Inputs, func(in *input) bool { return in.Name == name })
		}
		if !isWas || slices.ContainsFunc(e.fields, hasInput) {
			continue
		}
		escaped, _, _ := strings.Cut(strings.TrimPrefix(name, "f."), ":")
		property, _ := url.QueryUnescape(escaped) // a malformed name is no property's
		f := &field{Property: cmp.Or(e.t.Property(property), &apps.Property{Label: property})}
		f.Widget = widgetOf(f.Property, nil)
		texts, sent := e.PostForm[name]
		if e.upload(name) != nil || (sent || f.Widget != richWidget) && !strings.HasPrefix(was[0], f.fingerprint(tidy(texts))) {
			return abi.Errorf(abi.CodeConflict, "%s", e.T("Nothing was saved, as you can no longer change “{0}”. Copy what you need, and load the page again.", f.Label))
		}
	}
	return nil
}

// isLeftEmpty lets an old entity keep a gap that the person has not made.
func (e *editor) isLeftEmpty(f *field) bool {
	if e.entity != nil && !slices.ContainsFunc(f.Inputs, func(in *input) bool { return in.Changed }) {
		return false
	}
	return !slices.ContainsFunc(f.Inputs, func(in *input) bool {
		return in.Changed && in.value != nil || !in.Changed && len(in.Texts) > 0
	})
}

// changes returns the values to write: those that the person has changed and,
// in a new entity, those that it was given and that no input has had a say in.
func (e *editor) changes() map[string]any {
	changes := map[string]any{}
	for name, raw := range e.given {
		if p := e.t.Property(name); e.entity == nil && p != nil && p.Creatable {
			changes[p.Name] = raw
		}
	}
	for _, f := range e.fields {
		if slices.ContainsFunc(f.Inputs, func(in *input) bool { return in.posted }) {
			delete(changes, f.Name)
		}
		translations := map[string]any{}
		for _, in := range f.Inputs {
			switch {
			case in.Changed && f.Multilingual:
				translations[in.Language], changes[f.Name] = in.value, translations
			case in.Changed:
				changes[f.Name] = in.value
			case e.entity == nil && in.posted && f.Widget == checkboxWidget:
				changes[f.Name] = len(in.Texts) > 0
			}
		}
	}
	return changes
}
