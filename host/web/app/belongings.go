package app

import (
	"cellarer/host/apps"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

// recentChanges is how many entries of the history stand beside a form.
const recentChanges = 4

// belongings is what an entity has besides its values.
type belongings struct {
	// Path is the entity's, and Here the page's.
	Path, Here          string
	Files               []file
	CanAttach, CanShare bool
	Sharing             string
	Shares              []shareOf
	Sharings, Levels    []apps.Choice
	History             *history
}

type shareOf struct {
	With  string `json:"with"`
	Level string `json:"level"`
}

var (
	sharings = []apps.Choice{
		{Value: "private", Label: page.Text("Only those with rights")}, {Value: "domain", Label: page.Text("All members")}, {Value: "public", Label: page.Text("Everyone, signed in or not")},
	}
	levels = []apps.Choice{
		{Value: "viewer", Label: page.Text("Can view")}, {Value: "expander", Label: page.Text("Can add to it")}, {Value: "editor", Label: page.Text("Can edit")},
		{Value: "owner", Label: page.Text("Owner")}, {Value: "noaccess", Label: page.Text("No access")},
	}
)

// readBelongings returns nil for an entity that can have none: one of a view, or in a read-only source.
func readBelongings(v *screen.Visit, t *apps.Type, e *entity) (b *belongings, err error) {
	if e.Values["_version"] == nil {
		return nil, nil
	}
	b = &belongings{
		Path: v.EntityPath(t.Name, e.id()), Here: v.URL.RequestURI(), CanAttach: e.CanUpdate, CanShare: e.CanShare,
		Sharing: e.text("_sharing"), Sharings: sharings, Levels: levels,
	}
	for _, attachment := range e.Attachments {
		b.Files = append(b.Files, attachedFile(v, attachment))
	}
	if e.Shared {
		listed, err := screen.Ask[struct{ Shares []shareOf }](v, "share_entity", abi.Share{Type: t.Name, ID: e.id()})
		if err != nil {
			return nil, err
		}
		b.Shares = listed.Shares
	}
	if !v.Caller.Anonymous() {
		b.History, err = readHistory(v, t, e.id(), recentChanges, "", e.mayUndo)
	} else if b.Files == nil {
		return nil, nil
	}
	return b, err
}

// attach adds the files that were sent, or removes the one that is named.
func attach(v *screen.Visit) error {
	write := abi.WriteAttachment{Type: v.Name("type"), ID: v.Name("id"), Name: v.PostFormValue("remove")}
	if write.Delete = write.Name != ""; write.Delete {
		return finish(v, v.Do("write_attachment", write, nil), v.T("“{0}” has been deleted.", write.Name))
	}
	if v.MultipartForm == nil || len(v.MultipartForm.File["file"]) == 0 {
		return finish(v, abi.Errorf(abi.CodeInvalid, "%s", v.T("Choose a file first.")), "")
	}
	uploads := v.MultipartForm.File["file"]
	for _, upload := range uploads {
		content, err := base64Of(upload)
		if err != nil {
			return err
		}
		write.Name, write.Content = upload.Filename, &content
		if err := v.Do("write_attachment", write, nil); err != nil {
			if text, refused := v.Explain(err); refused {
				err = abi.Errorf(abi.CodeInvalid, "%s %s", v.T("“{0}” was not attached.", upload.Filename), page.Sentence(text))
			}
			return finish(v, err, "")
		}
	}
	return finish(v, nil, v.T("{0} files attached.", len(uploads)))
}

func share(v *screen.Visit) error {
	change := abi.Share{Type: v.Name("type"), ID: v.Name("id"), With: v.Field("with"), Level: v.Field("level"), Sharing: v.Field("sharing")}
	if v.Field("remove") != "" {
		change.Level = "none"
	}
	return finish(v, v.Do("share_entity", change, nil), v.T("The sharing has been changed."))
}
