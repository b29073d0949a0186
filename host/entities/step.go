package entities

import (
	"cellarer/host/model"
	"cellarer/host/value"
)

// step is a row of the history.
type step struct {
	number      int64
	subject, op string
	// owner is the entity's type, and t that of the row: another for a share or an attachment.
	owner, t               *model.EntityType
	entity                 string
	locator, before, after image
	// lost says that the row had properties which the type no longer has.
	lost bool
}

// readStep reads the columns step, subject, op, type, entity, locator, before
// and after. It returns nil for a type that the caller does not see.
func (s *session) readStep(cells []value.Value) (st *step, err error) {
	st = &step{number: cells[0].Int, subject: cells[1].Text, op: cells[2].Text, owner: s.Model.Type(cells[3].Text, s.view.Sees), entity: cells[4].Text}
	switch st.t = st.owner; {
	case st.owner == nil:
		return nil, nil
	case st.subject == subjectShare:
		st.t = s.sharesType()
	case st.subject == subjectAttachment:
		st.t = s.attachmentsType()
	}
	for i, part := range []struct {
		t    *model.EntityType
		into *image
	}{{st.owner, &st.locator}, {st.t, &st.before}, {st.t, &st.after}} {
		var lost bool
		if *part.into, lost, err = decodeImage(part.t, cells[5+i]); err != nil {
			return nil, err
		}
		st.lost = st.lost || lost
	}
	return st, nil
}
