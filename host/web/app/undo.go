package app

import (
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

// undo takes a change back. One that touched other entities too is undone as a whole, so the person is asked first.
func undo(v *screen.Visit) error {
	request := abi.Undo{ChangeID: v.PostFormValue("change"), DryRun: true}
	path := v.EntityPath(v.Name("type"), v.Name("id"))
	trial, err := screen.Ask[abi.Written](v, "undo_change", request)
	if err != nil {
		return finish(v, err, "")
	}
	if trial.Created+trial.Updated+trial.Deleted > 1 && v.PostFormValue("confirmed") == "" {
		data := struct {
			*abi.Written
			Path, Change, Back string
		}{trial, path, request.ChangeID, v.Next(path)}
		return v.Show(Bundle, page.View{Template: "undo.html", Title: v.T("Undo"), Data: data}, page.Link{Label: v.T("Undo")})
	}
	request.DryRun = false
	if err := v.Do("undo_change", request, nil); err != nil {
		return finish(v, err, "")
	}
	v.Flash(v.T("The change has been undone."))
	switch {
	case v.Do("get_entity", abi.Get{Type: v.Name("type"), ID: v.Name("id")}, nil) != nil:
		return v.Redirect(path + "/history")
	case trial.Created > 0:
		return v.Redirect(path)
	}
	return v.Redirect(v.Next(path))
}
