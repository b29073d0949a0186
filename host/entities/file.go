package entities

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"

	"github.com/google/uuid"

	"cellarer/host/database"
	"cellarer/host/model"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// A file property holds a [file], and so has the rights, the history and the
// undo of any value. The file's attachment is kept in step with that, under
// the property's id as its type, where the entity's own attachments do not list it.

// file is the value of a file property. One that a caller gives with only an id stands for the stored one.
type file struct {
	ID       string `json:"id,omitempty"`
	Name     string `json:"name,omitempty"`
	Size     *int   `json:"size,omitempty"`
	MIMEType string `json:"mime_type,omitempty"`
}

// wholeFile is a file as it is written and exported.
type wholeFile struct {
	file

	Content *string `json:"content_base64,omitempty"`
	Text    *string `json:"text,omitempty"`
}

// uploads are the files that have been given in a transaction, and not stored yet.
type uploads struct {
	contents map[string]string
	// bytes counts those given since the queue was last run to store them.
	bytes int
}

// mostUploaded bounds the bytes of files that wait in the queue, as those of an import would.
const mostUploaded = 32 << 20

const fileCure = `give {"name": "a.pdf", "content_base64": "…"}, with "text" in place of the content if it is text`

func fileIn(v value.Value) (f file) {
	_ = json.Unmarshal([]byte(v.Text), &f) // what another program has put there names no attachment
	return f
}

func (w *writer) acceptFile(ctx context.Context, p *model.Property, given any) (value.Value, error) {
	var f wholeFile
	decoder := json.NewDecoder(bytes.NewReader(appendValue(nil, given)))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&f) != nil || f.ID == "" && f.Content == nil && f.Text == nil {
		return value.Value{}, invalid(fileCure, "`%s` takes a file", p.Name)
	}
	if f.Content == nil && f.Text == nil {
		return value.Text(string(appendValue(nil, file{ID: f.ID}))), nil
	}
	content, mimeType, err := attachmentContent(&abi.WriteAttachment{Name: f.Name, Content: f.Content, Text: f.Text, MIMEType: f.MIMEType})
	if err != nil {
		return value.Value{}, err
	}
	stored := file{uuid.Must(uuid.NewV7()).String(), f.Name, new(len(content)), mimeType}
	put(&w.uploads.contents, stored.ID, content)
	if w.uploads.bytes += len(content); w.uploads.bytes > mostUploaded {
		w.uploads.bytes, err = 0, w.flush(ctx)
	}
	return value.Text(string(appendValue(nil, stored))), err
}

// keptFile returns the stored file in place of one that was given by its id.
func keptFile(f field, old value.Value) (value.Value, *abi.Error) {
	switch given := fileIn(f.value); {
	case given.Name != "":
		return f.value, nil
	case given.ID == fileIn(old).ID:
		return old, nil
	}
	return value.Value{}, foreignFile(f.property)
}

func foreignFile(p *model.Property) *abi.Error {
	return invalid(fileCure, "`%s` was given a file that is not its own; a file belongs to one entity", p.Name)
}

var (
	insertFile = state("INSERT INTO " + database.AttachmentsTable + " (id, type, entity, name, mime_type, size, at, actor) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)")
	deleteFile = state("DELETE FROM " + database.AttachmentsTable + " WHERE type = $1 AND entity = $2")
)

// keepFile queues what keeps the attachment of a file property in step with an edit.
func (w *writer) keepFile(p *model.Property, before, after *found) error {
	old, now := before.file(p), after.file(p)
	if old.ID == now.ID {
		return nil
	}
	property, entity := value.Text(p.Design.ID()), value.Text(cmp.Or(after, before).entity)
	w.queue = append(w.queue, w.statement(deleteFile, property, entity))
	content, isNew := w.uploads.contents[now.ID]
	switch {
	case now.ID == "":
		return nil
	case isNew:
		delete(w.uploads.contents, now.ID)
		w.queue = append(w.queue, w.statement(insertContent, value.Text(now.ID), value.Blob(content)))
	case w.undoes == "" || now.Size == nil:
		return foreignFile(p)
	}
	w.queue = append(w.queue, w.statement(insertFile, value.Text(now.ID), property, entity, value.Text(now.Name), value.Text(now.MIMEType),
		value.Integer(int64(*now.Size)), value.Integer(w.now.UnixMicro()), value.Text(w.Caller.User)))
	return nil
}

// dropFiles deletes the bytes of the files that an edit has replaced. It is for
// an edit that is not recorded, so that no undo can bring them back.
func (w *writer) dropFiles(e *edit, after *found) {
	for _, p := range e.t.Files {
		if old := e.before.file(p); old.ID != "" && old.ID != after.file(p).ID {
			w.queue = append(w.queue, w.statement(deleteContent, value.Text(old.ID)))
		}
	}
}

func (f *found) file(p *model.Property) file {
	if f == nil {
		return file{}
	}
	v, _ := f.image.get(p)
	return fileIn(v)
}
