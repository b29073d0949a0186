package app

import (
	"cmp"
	"encoding/base64"
	"io"
	"mime/multipart"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/web/screen"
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
	return nil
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
	case f.Widget != fileWidget: // its only text is the box that removes the file
		in.value, wrong = parse(e.Locale, f, in.Texts)
	}
	if e.entity != nil && stored != fingerprint(in.stored) {
		wrong = e.conflict(f, in)
	}
	f.Error = cmp.Or(f.Error, string(wrong))
	return err
}

// conflict tells of somebody else's change. The input goes back with the new
// value's fingerprint, so the next save is the person's knowing choice.
func (e *editor) conflict(f *field, in *input) mistake {
	theirs := e.Text(f.Property, decoded(in.stored))
	if labels := e.labelsIn(f); f.References != "" && !f.List && theirs != "" {
		theirs = screen.Title(theirs, labels[theirs])
	}
	if theirs == "" {
		return mistake(e.T("Somebody has emptied this while you were editing. Save again to put in your value."))
	}
	return mistake(e.T("Somebody has changed this to “{0}” while you were editing. Save again to replace it.", screen.Shorten(theirs, 200)))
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

func (e *editor) upload(name string) *multipart.FileHeader {
	if e.MultipartForm == nil || len(e.MultipartForm.File[name]) == 0 {
		return nil
	}
	return e.MultipartForm.File[name][0]
}

// newFile is the value that puts a file into a property.
type newFile struct {
	Name    string `json:"name"`
	Content string `json:"content_base64"`
}

func fileValue(f *field, upload *multipart.FileHeader) (any, error) {
	content, err := base64Of(upload)
	if f.Type == model.BinaryType {
		return content, err
	}
	return newFile{upload.Filename, content}, err
}

func base64Of(upload *multipart.FileHeader) (string, error) {
	file, err := upload.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	return base64.StdEncoding.EncodeToString(content), err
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
