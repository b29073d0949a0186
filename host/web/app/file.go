package app

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"time"

	"cellarer/host/apps"
	"cellarer/host/model"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

// pictureTypes are all that is ever shown in place. None of them can hold a script.
var pictureTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// file is a link to a file.
type file struct {
	Name, Size, Path string
	IsPicture        bool
}

func attachedFile(v *screen.Visit, a abi.Attachment) file {
	return file{a.Name, v.Size(a.Size), v.Path("attachments", a.ID), slices.Contains(pictureTypes, a.MIMEType)}
}

// fileOf links the value of a file or of a binary property.
func (e *editor) fileOf(f *field, raw json.RawMessage) file {
	var described struct {
		abi.Attachment
		Bytes int64 `json:"bytes"`
	}
	_ = json.Unmarshal(raw, &described) // anything else is a file of no name
	if f.Type == model.FileType || e.entity == nil {
		return attachedFile(e.Visit, described.Attachment)
	}
	return file{Name: e.T("Download"), Size: e.Size(described.Bytes), Path: e.Path("types", e.t.Name, e.entity.id()) + "/values/" + url.PathEscape(f.Name)}
}

func serveAttachment(v *screen.Visit) error {
	v.Form = "download" // a form is given a text whole, where an agent is given a part
	read, err := screen.Ask[abi.AttachmentContent](v, "read_attachment", abi.ReadAttachment{ID: v.Name("attachment")})
	if err != nil {
		return err
	}
	return sendFile(v, read.Attachment.Name, read.Content)
}

func serveBinary(v *screen.Visit) error {
	t, err := v.Type(v.Name("type"))
	if err != nil {
		return err
	}
	p := t.Property(v.Var("property"))
	if p == nil || p.Type != model.BinaryType {
		return page.ErrNotFound
	}
	inspection, err := screen.Ask[apps.Inspection](v, "inspect_entity", apps.EntityRequest{Type: t.Name, ID: v.Name("id"), Whole: []string{p.Name}})
	if err != nil {
		return err
	}
	whole, found := inspection.Whole[p.Name]
	content, err := base64.StdEncoding.DecodeString(whole)
	if err != nil || !found {
		return page.ErrNotFound
	}
	return sendFile(v, p.Name, content)
}

// sendFile trusts neither a file's name nor the type that it was given. What is
// no picture by its own bytes is saved by the browser, and never opened as a page.
func sendFile(v *screen.Visit, name string, content []byte) error {
	kind, disposition := http.DetectContentType(content), "inline"
	if !slices.Contains(pictureTypes, kind) {
		kind, disposition = "application/octet-stream", "attachment"
	}
	header := v.W.Header()
	header.Set("Content-Type", kind)
	header.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": name}))
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	http.ServeContent(v.W, v.Request.Request, "", time.Time{}, bytes.NewReader(content))
	return nil
}
