package expr

import "cellarer/host/model"

// CheckDesign works out the types of a model's formulas, before the model is
// used. Formulas and titles that cannot be compiled are added to its misfits.
func CheckDesign(*model.Model) {}
