package entities

import (
	"encoding/base64"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/value"
)

// fileContents returns SQL for the content of each output that is a file, with their places.
func (s *session) fileContents(q *expr.Query, outputs projection) (columns []string, places []int) {
	for i, output := range outputs {
		if p := output.Term.Property(); p != nil && p.Design.Type == model.FileType && s.record.Writable {
			columns = append(columns, "(SELECT c.content FROM "+database.AttachmentsTable+" a JOIN "+database.ContentsTable+" c ON c.id = a.id"+
				" WHERE a.id = "+q.Member(output.Term, "id")+" AND a.type = "+q.Text(p.Design.ID())+")")
			places = append(places, i)
		}
	}
	return columns, places
}

// withContent spells a file's plain value as an import takes it.
func withContent(plain any, content value.Value) any {
	text, _ := plain.(string)
	stored := fileIn(value.Text(text))
	if stored.ID == "" || content.IsNull() {
		return plain
	}
	return string(appendValue(nil, wholeFile{file: file{Name: stored.Name, MIMEType: stored.MIMEType}, Content: new(base64.StdEncoding.EncodeToString([]byte(content.Text)))}))
}
