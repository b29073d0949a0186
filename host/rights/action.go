package rights

import (
	"slices"
	"strings"

	"cellarer/sdk/abi"
)

// Actions is a set of things that may be done to entities.
type Actions uint8

// The actions.
const (
	Read Actions = 1 << iota
	Create
	Update
	Delete

	AllActions = Read | Create | Update | Delete
)

var actionNames = []string{"read", "create", "update", "delete"}

// Names lists the actions in the set.
func (a Actions) Names() []string {
	names := []string{}
	for i, name := range actionNames {
		if a&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

func (a Actions) String() string { return strings.Join(a.Names(), ",") }

// MarshalText writes the set as "read,update".
func (a Actions) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads a list such as "read,update".
func (a *Actions) UnmarshalText(list []byte) error {
	*a = 0
	for name := range strings.SplitSeq(string(list), ",") {
		at := slices.Index(actionNames, strings.ToLower(strings.TrimSpace(name)))
		if at < 0 {
			return abi.Errorf(abi.CodeInvalid, "`%s` is not an action", name).WithHint("the actions are %s", strings.Join(actionNames, ", "))
		}
		*a |= 1 << at
	}
	return nil
}
