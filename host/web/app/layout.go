package app

import (
	"html/template"
	"slices"

	"cellarer/host/apps"
	"cellarer/host/model"
)

// The kinds of node that are no control.
const (
	// cardKind gathers fields that stand in no section.
	cardKind = "card"
	// tabsKind gathers neighbouring tabs.
	tabsKind = "tabs"
)

// node is a part of a form as it is drawn.
type node struct {
	*apps.Control

	Kind   string
	Locked bool
	Field  *field
	Nodes  []*node
	// HTML is a text's or a grid's content.
	HTML template.HTML
	// Selected marks the tab that is open, and Faulty one that holds an error.
	Selected, Faulty bool
	// Inner says that the node stands in a card, and Untitled that its tab already says what it is.
	Inner, Untitled bool
}

// ID names the node's element.
func (n *node) ID() string { return "control-" + idPart(n.Name) }

// Span is the node's width in twelfths.
func (n *node) Span() int {
	switch {
	case n.Width > 0:
		return n.Width
	case n.Type == model.ButtonControl:
		return 3
	case n.Field == nil || n.Field.isWide():
		return 12
	}
	return 6
}

func (n *node) isLeaf() bool {
	return n.Type == model.FieldControl || n.Type == model.TextControl || n.Type == model.ButtonControl
}

// arrange gathers neighbouring tabs, and outside a card neighbouring leaves.
func arrange(nodes []*node, inner bool) (arranged []*node) {
	for _, n := range nodes {
		n.Inner = inner
		n.Nodes = arrange(n.Nodes, inner || n.Type == model.SectionControl)
		n.Faulty = n.Field != nil && n.Field.Error != "" || slices.ContainsFunc(n.Nodes, isFaulty)
		if n.Type == model.TabControl && len(n.Nodes) == 1 && n.Nodes[0].Type == model.GridControl {
			n.Nodes[0].Untitled = true
		}
		var kind string
		switch {
		case n.Type == model.TabControl:
			kind = tabsKind
		case n.isLeaf() && !inner:
			kind = cardKind
		default:
			arranged = append(arranged, n)
			continue
		}
		if len(arranged) == 0 || arranged[len(arranged)-1].Kind != kind {
			arranged = append(arranged, &node{Control: &apps.Control{Name: n.Name}, Kind: kind})
		}
		group := arranged[len(arranged)-1]
		group.Nodes, group.Faulty = append(group.Nodes, n), group.Faulty || n.Faulty
	}
	for _, n := range arranged {
		if n.Kind == tabsKind {
			n.Nodes[max(slices.IndexFunc(n.Nodes, isFaulty), 0)].Selected = true
		}
	}
	return arranged
}

func isFaulty(n *node) bool { return n.Faulty }

// Title is what a section or a tab is called.
func (n *node) Title() string {
	if n.Label == "" && n.Type == model.TabControl {
		return model.Humanize(n.Name)
	}
	return n.Label
}
