package entities

import (
	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// checkWritable says why no entity of a type can be written.
func checkWritable(t *model.EntityType) error {
	switch {
	case t.View:
		return invalid("write to the types that it is made from", "%s is a view, and cannot be written", t.Name)
	case len(t.Key) == 0 && !t.RowID:
		return invalid("give its table a primary key", "%s has no key, so a change to it could be neither traced nor undone", t.Name)
	}
	return nil
}

// sharingColumn selects what [sharingOf] reads.
func sharingColumn(row *expr.Row) string {
	return "(SELECT min(s.who) FROM " + rights.SharesTable + " s WHERE s.type = " + row.Query.Text(row.Type.Name) +
		" AND s.entity = " + row.IDText() + " AND s.who IN ('public', 'signed_in'))"
}

func sharingOf(who value.Value) string {
	switch who.Text {
	case "public":
		return "public"
	case "signed_in":
		return "domain"
	}
	return "private"
}

const attachmentColumns = "a.id, a.name, a.mime_type, a.size, a.at, a.actor"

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
