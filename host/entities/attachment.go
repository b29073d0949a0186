package entities

import (
	"cmp"
	"context"
	"encoding/base64"
	"mime"
	"net/http"
	"path"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// The limits of attachments.
const (
	MaxAttachmentSize = 10 << 20
	// MaxAttachments bounds those of one entity, so that their list fits in a result.
	MaxAttachments = 64
	longestName    = 255
	// textPart is how much of a text one call gives. Escaping may double it.
	textPart = listRoom / 2
)

// WrittenAttachment is the result of write_attachment.
type WrittenAttachment struct {
	abi.Attachment

	ChangeID string `json:"change_id,omitempty"`
	Deleted  bool   `json:"deleted,omitempty"`
}

const attachmentColumns = "a.id, a.name, a.mime_type, a.size, a.at, a.actor"

// attachmentOf reads [attachmentColumns], which an attachment's image has after its owner.
func attachmentOf(cells []value.Value) abi.Attachment {
	return abi.Attachment{ID: cells[0].Text, Name: cells[1].Text, MIMEType: cells[2].Text, Size: cells[3].Int, At: instant(cells[4].Int), Actor: cells[5].Text}
}

func instant(micros int64) string {
	return value.Moment{Micros: micros, HasClock: true, HasZone: true}.ISO()
}

var (
	countAttachments = state("SELECT count(*) FROM " + database.AttachmentsTable + " WHERE type = $1 AND entity = $2")
	insertContent    = state("INSERT INTO " + database.ContentsTable + " (id, content) VALUES ($1, $2)")
	deleteContent    = state("DELETE FROM " + database.ContentsTable + " WHERE id = $1")
)

// WriteAttachment is write_attachment. It needs the right to update the entity.
func (s *Service) WriteAttachment(ctx context.Context, agent Agent, args *abi.WriteAttachment) (*WrittenAttachment, error) {
	content, mimeType, err := attachmentContent(args)
	if err != nil {
		return nil, err
	}
	result := &WrittenAttachment{Deleted: args.Delete}
	written, err := s.write(ctx, agent, options{}, func(w *writer) error {
		owner, err := w.owner(ctx, args.Type, args.ID, func(t *model.EntityType) (expr.Guard, error) { return w.guard(rights.Update, t, nil) })
		if err != nil {
			return err
		}
		if !owner.allowed {
			return forbidden(rights.Update, owner.t.Name+" "+owner.entity)
		}
		t := w.attachmentsType()
		var values image
		if result.Name = args.Name; !args.Delete {
			values = belonging(t, owner, value.Text(uuid.Must(uuid.NewV7()).String()), value.Text(args.Name), value.Text(mimeType),
				value.Integer(int64(len(content))), value.Integer(w.now.UnixMicro()), value.Text(w.Caller.User))
			w.queue = append(w.queue, w.statement(insertContent, values.named("id"), value.Blob(content)))
			result.Attachment = attachmentOf(values[2:].values())
		}
		removed, err := w.replace(ctx, t, owner, image{{t.Property("name", nil), value.Text(args.Name)}}, values)
		if err != nil {
			return err
		}
		if args.Delete && removed == 0 {
			return abi.Errorf(abi.CodeNotFound, "%s %s has no attachment `%s`", owner.t.Name, owner.entity, args.Name)
		}
		count := w.statement(countAttachments, value.Text(owner.t.Name), value.Text(owner.entity))
		count.Row = func(cells []value.Value) error {
			if cells[0].Int > MaxAttachments && !args.Delete {
				return abi.Errorf(abi.CodeLimit, "an entity has %d attachments at most", MaxAttachments).WithHint("delete one first")
			}
			return nil
		}
		w.queue = append(w.queue, count)
		return nil
	})
	if err != nil {
		return nil, err
	}
	result.ChangeID = written.ChangeID
	return result, nil
}

func attachmentContent(args *abi.WriteAttachment) (content, mimeType string, err error) {
	unfit := func(r rune) bool { return r == '/' || r == '\\' || unicode.IsControl(r) }
	switch given := args.Content != nil || args.Text != nil; {
	case args.Name == "" || len(args.Name) > longestName || strings.ContainsFunc(args.Name, unfit):
		return "", "", invalid("", "name is a file's name of 1 to %d bytes, with no folder and no control characters", longestName)
	case args.Delete == given || args.Content != nil && args.Text != nil:
		return "", "", invalid("", "give one of content_base64, text and delete")
	case args.Text != nil:
		content = *args.Text
	case args.Content != nil:
		bytes, err := base64.StdEncoding.DecodeString(*args.Content)
		if err != nil {
			return "", "", invalid("give only the base64, with no `data:` before it", "content_base64 is not base64: %v", err)
		}
		content = string(bytes)
	}
	if len(content) > MaxAttachmentSize {
		return "", "", abi.Errorf(abi.CodeLimit, "an attachment has %d MB at most", MaxAttachmentSize>>20)
	}
	mimeType, _, err = mime.ParseMediaType(cmp.Or(args.MIMEType, mime.TypeByExtension(path.Ext(args.Name)), http.DetectContentType([]byte(content[:min(len(content), 512)]))))
	if err != nil || len(mimeType) > 100 || !strings.Contains(mimeType, "/") {
		return "", "", invalid("write it as in image/png", "mime_type is not a media type")
	}
	return content, mimeType, nil
}
