// Package chart draws bar, line and pie charts as SVG, on the server.
//
// Marks are placed in percentages and text is never scaled, so one drawing is
// readable at any width. There is no inline style and no script: classes give the
// colours. Each chart carries its values as a table, for those who cannot see it.
package chart
