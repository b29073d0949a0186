package view

import (
	"slices"

	"cellarer/host/model"
)

const fullWidth = 12

// usualWidths are those of the controls that share a row.
var usualWidths = map[model.ControlType]int{model.FigureControl: 3, model.ChartControl: 6}

// fillRows shares what is left of each row among its blocks that have no width of their own.
func fillRows(blocks []block) {
	for len(blocks) > 0 {
		n, spare := 1, fullWidth-blocks[0].Width
		for ; n < len(blocks) && blocks[n].Width <= spare; n++ {
			spare -= blocks[n].Width
		}
		row := blocks[:n]
		stretches := slices.ContainsFunc(row, func(b block) bool { return b.stretches })
		for i := n - 1; stretches && spare > 0; i = (i + n - 1) % n {
			if row[i].stretches {
				row[i].Width, spare = row[i].Width+1, spare-1
			}
		}
		blocks = blocks[n:]
	}
}
