package entities

import (
	"cmp"
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

var findAttachment = state("SELECT type, entity FROM " + database.AttachmentsTable + " WHERE id = $1")

// ReadAttachment is read_attachment. It needs the right to read the entity and, for a file property, that too.
func (s *Service) ReadAttachment(ctx context.Context, agent Agent, args *abi.ReadAttachment) (*abi.AttachmentContent, error) {
	missing := abi.Errorf(abi.CodeNotFound, "no attachment with the id `%.60s`", args.ID).WithHint("get_entity lists an entity's attachments; it may not be visible to you")
	return run(ctx, s, agent, func(s *session) (result *abi.AttachmentContent, err error) {
		if !s.record.Writable || uuid.Validate(args.ID) != nil {
			return nil, missing
		}
		var t *model.EntityType
		var holder *model.Property
		var entity string
		find := s.statement(findAttachment, value.Text(args.ID))
		find.Row = func(cells []value.Value) error {
			t, holder = s.attachedTo(cells[0].Text)
			entity = cells[1].Text
			return nil
		}
		if err := s.read(ctx, find); err != nil || t == nil {
			return nil, cmp.Or(err, error(missing))
		}
		row := s.query(nil).From(s.view, t)
		where := expr.All(row.HasID(entity), row.Readable())
		if holder != nil { // it is null where the caller does not see it
			where = expr.All(where, row.Query.Member(row.Term(holder), "id")+" = "+row.Query.Text(args.ID))
		}
		fetch := row.Query.Statement("SELECT " + attachmentColumns + ", c.content FROM " + database.AttachmentsTable + " a JOIN " + database.ContentsTable + " c ON c.id = a.id WHERE a.id = " + row.Query.Text(args.ID) +
			" AND EXISTS (SELECT 1" + fromWhere(row, where) + ")")
		fetch.Row = func(cells []value.Value) error {
			content := cells[len(cells)-1].Text
			if agent.Form != "" { // a page's download has no limit to fit
				result = &abi.AttachmentContent{Attachment: attachmentOf(cells), Content: []byte(content)}
			} else {
				result = contentOf(attachmentOf(cells), content, args.Offset)
			}
			return nil
		}
		if err := s.read(ctx, fetch); err != nil || result == nil {
			return nil, cmp.Or(err, error(missing))
		}
		return result, nil
	})
}

// attachedTo finds what an attachment's type names: an entity type that the caller sees, or a file property that they do.
func (s *session) attachedTo(name string) (*model.EntityType, *model.Property) {
	if t := s.Model.Type(name, nil); t != nil {
		return s.Model.Type(name, s.view.Sees), nil
	}
	for _, t := range s.Model.Types {
		for _, p := range t.Files {
			if p.Design.ID() == name && s.view.Sees(t) && s.Shows(p) {
				return t, p
			}
		}
	}
	return nil, nil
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
