package main

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// report writes Markdown tables.
type report struct{ out io.Writer }

func (r report) heading(text string) { fmt.Fprintf(r.out, "\n## %s\n", text) }

func (r report) header(cells ...string) {
	fmt.Fprintln(r.out)
	r.row(cells...)
	fmt.Fprintln(r.out, "| --- |"+strings.Repeat(" ---: |", len(cells)-1))
}

func (r report) row(cells ...string) { fmt.Fprintf(r.out, "| %s |\n", strings.Join(cells, " | ")) }

func (r report) contestHeader(servers []*server) {
	cells := []string{"Workload", "Connections"}
	for _, s := range servers {
		cells = append(cells, s.name)
	}
	if len(servers) == 2 {
		cells = append(cells, "Ratio (single rounds)")
	} else if len(servers) > 2 {
		cells = append(cells, "Ratio to the best peer (single rounds)")
	}
	r.header(append(cells, "Servers' own CPU a call, µs")...)
}

func (r report) contest(c contest) {
	cells := []string{c.workload.name + ". " + c.workload.title, strconv.Itoa(c.connections)}
	var cpu []string
	for i := range c.turns {
		if c.workload.slow && c.connections == 1 {
			cells = append(cells, figure(1000/c.rate(i))+" ms")
		} else {
			cells = append(cells, figure(c.rate(i))+"/s")
		}
		cpu = append(cpu, figure(float64(c.cpuPerCall(i).Microseconds())))
	}
	if len(c.turns) > 1 {
		ratio, worst, best := c.ratio()
		cells = append(cells, fmt.Sprintf("**%.2f×** (%.2f–%.2f)", ratio, worst, best))
	}
	r.row(append(cells, strings.Join(cpu, " / "))...)
}

func (r report) footprints(servers []*server) {
	r.header("Server", "Warm start to first answer", "Idle memory", "Peak memory", "Peak without mapped files")
	for _, s := range servers {
		r.row(s.name, figure(float64(s.warmStart.Milliseconds()))+" ms",
			megabytes(s.idle), megabytes(s.process.peak.Load()), megabytes(s.process.peakOwn.Load()))
	}
}

// figure rounds a measurement for reading. Zero stands for one that the system does not offer.
func figure(value float64) string {
	switch {
	case value == 0:
		return "–"
	case value < 100:
		return strconv.FormatFloat(value, 'g', 3, 64)
	default:
		return humanize.Comma(int64(math.Round(value)))
	}
}

func megabytes(bytes int64) string { return figure(math.Round(float64(bytes)/1e6)) + " MB" }
