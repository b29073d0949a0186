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
	"unicode/utf8"

	"github.com/google/uuid"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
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

func (g *getter) listAttachments(where string) store.Statement {
	row := g.row
	statement := row.Query.Statement("SELECT " + attachmentColumns + " FROM " + database.AttachmentsTable + " a WHERE a.type = " + row.Query.Text(row.Type.Name) +
		" AND a.entity = (SELECT " + row.IDText() + fromWhere(row, where) + " LIMIT 1) ORDER BY a.name" + row.Query.Pick("", ` COLLATE "C"`))
	statement.Row = func(cells []value.Value) error {
		if g.attachments != nil {
			g.attachments = append(g.attachments, ',')
		}
		g.attachments = appendValue(g.attachments, attachmentOf(cells))
		return nil
	}
	return statement
}

var countAttachments = state("SELECT count(*) FROM " + database.AttachmentsTable + " WHERE type = $1 AND entity = $2")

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
			values = belonging(t, owner, value.Text(uuid.NewString()), value.Text(args.Name), value.Text(mimeType),
				value.Integer(int64(len(content))), value.Integer(w.now.UnixMicro()), value.Text(w.Caller.User), value.Blob(content))
			result.Attachment = attachmentOf(values[2:].values())
		}
		removed, err := w.replace(ctx, t, owner, image{{t.Property("name", nil), value.Text(args.Name)}}, values)
		if err == nil && args.Delete && removed == 0 {
			return abi.Errorf(abi.CodeNotFound, "%s %s has no attachment `%s`", owner.t.Name, owner.entity, args.Name)
		}
		count := w.statement(countAttachments, value.Text(owner.t.Name), value.Text(owner.entity))
		count.Row = func(cells []value.Value) error {
			if cells[0].Int > MaxAttachments {
				return abi.Errorf(abi.CodeLimit, "an entity has %d attachments at most", MaxAttachments)
			}
			return nil
		}
		w.queue = append(w.queue, count)
		return err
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

var findAttachment = state("SELECT type, entity FROM " + database.AttachmentsTable + " WHERE id = $1")

// ReadAttachment is read_attachment. It needs the right to read the entity.
func (s *Service) ReadAttachment(ctx context.Context, agent Agent, args *abi.ReadAttachment) (*abi.AttachmentContent, error) {
	missing := abi.Errorf(abi.CodeNotFound, "no attachment with the id `%.60s`", args.ID).WithHint("get_entity lists an entity's attachments; it may not be visible to you")
	return run(ctx, s, agent, func(s *session) (result *abi.AttachmentContent, err error) {
		if !s.record.Writable || uuid.Validate(args.ID) != nil {
			return nil, missing
		}
		var t *model.EntityType
		var entity string
		find := s.statement(findAttachment, value.Text(args.ID))
		find.Row = func(cells []value.Value) error {
			t, entity = s.Model.Type(cells[0].Text, s.view.Sees), cells[1].Text
			return nil
		}
		if err := s.read(ctx, find); err != nil || t == nil {
			return nil, cmp.Or(err, error(missing))
		}
		row := s.query(nil).From(s.view, t)
		where := expr.All(row.HasID(entity), row.Readable())
		fetch := row.Query.Statement("SELECT " + attachmentColumns + ", a.content FROM " + database.AttachmentsTable + " a WHERE a.id = " + row.Query.Text(args.ID) +
			" AND EXISTS (SELECT 1" + fromWhere(row, where) + ")")
		fetch.Row = func(cells []value.Value) error {
			result = contentOf(attachmentOf(cells), cells[len(cells)-1].Text, args.Offset)
			return nil
		}
		if err := s.read(ctx, fetch); err != nil || result == nil {
			return nil, cmp.Or(err, error(missing))
		}
		return result, nil
	})
}

// contentOf gives text in parts that fit a result, and anything else whole.
func contentOf(attachment abi.Attachment, content string, offset int) *abi.AttachmentContent {
	result := &abi.AttachmentContent{Attachment: attachment}
	binary := func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) }
	if !utf8.ValidString(content) || strings.ContainsFunc(content, binary) || attachment.MIMEType == "application/pdf" {
		result.Content = []byte(content)
		return result
	}
	start := min(max(offset, 0), len(content))
	end := min(start+textPart, len(content))
	for end < len(content) && !utf8.RuneStart(content[end]) {
		end--
	}
	if end < len(content) {
		result.NextOffset = end
	}
	result.Text = new(strings.ToValidUTF8(content[start:end], ""))
	return result
}
