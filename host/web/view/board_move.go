package view

import (
	"net/http"

	"cellarer/host/exactjson"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

// moveCard gives a card another lane's value, and leads back to the page. To the page's script it answers only whether it did.
func (s *server) moveCard(v *screen.Visit) error {
	p, err := s.openPage(v)
	if err != nil {
		return err
	}
	err = p.move()
	if v.WantsJSON() {
		var answer struct {
			Refusal string `json:"refusal,omitempty"`
		}
		if err != nil {
			answer.Refusal = v.T("The card was not moved: {0}", explain(v, err))
		}
		return v.JSON(http.StatusOK, answer)
	}
	if err != nil {
		v.FlashError(v.T("The card was not moved: {0}", explain(v, err)))
	}
	return v.Redirect(p.state.address())
}

func (p *viewPage) move() error {
	c, err := p.control(p.PostFormValue("control"), model.BoardControl)
	if err != nil {
		return err
	}
	by, id := p.screen.Types[c.EntityType].Property(c.Property), p.PostFormValue("id")
	if !movable(c, by) {
		return abi.Errorf(abi.CodeForbidden, "%s", p.T("You may not move the cards of this board."))
	}
	var to any
	if exactjson.Decode([]byte(p.PostFormValue("to")), &to) != nil {
		return abi.Errorf(abi.CodeInvalid, "%s", p.T("This page has no such part. It may have been changed: open it again."))
	}
	var got struct {
		Entity screen.Row `json:"entity"`
	}
	if err := p.Do("get_entity", abi.Get{Type: c.EntityType, ID: id, Props: []string{expr.Spell(by.Name) + " as _lane"}}, &got); err != nil {
		return err
	}
	if valueID(got.Entity["_lane"]) != p.PostFormValue("from") {
		return abi.Errorf(abi.CodeConflict, "%s", p.T("Someone else has moved it meanwhile."))
	}
	_, err = p.Write(abi.Change{Op: abi.OpUpdate, Type: c.EntityType, ID: id, Values: map[string]any{by.Name: to}, IfMatch: screen.Spell(got.Entity["_version"])})
	return err
}
