package abi

// GetInsight is the arguments of get_insight.
type GetInsight struct {
	// View is usage, counts or indexes.
	View string `json:"view,omitempty"`
	// Days is how far back usage goes: 30 if it is 0.
	Days int `json:"days,omitempty"`
	Skip int `json:"skip,omitempty"`
}
