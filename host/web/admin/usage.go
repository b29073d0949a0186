package admin

import (
	"html/template"
	"math"
	"time"

	"cellarer/host/usage"
	"cellarer/host/web/chart"
	"cellarer/host/web/page"
)

var (
	usageKinds = []usage.Kind{usage.Tool, usage.Form, usage.ViewPage, usage.Query, usage.Script}
	kindNames  = map[usage.Kind]string{
		usage.Tool: page.Text("Tools"), usage.Form: page.Text("Forms"), usage.ViewPage: page.Text("View pages"),
		usage.Query: page.Text("Queries"), usage.Script: page.Text("Scripts"),
	}
)

const week = 7

type usagePage struct {
	Days   int
	Logged bool
	Runs   int64
	Chart  template.HTML
	Totals []usage.Total
	Pager  pager
}

// Kind names a kind of thing that ran.
func (usagePage) Kind(kind usage.Kind) string { return kindNames[kind] }

// Round keeps a tenth of a millisecond only where it tells something.
func (usagePage) Round(ms float64) float64 {
	if ms >= 100 {
		return math.Round(ms)
	}
	return math.Round(ms*10) / 10
}

func (v *visit) usage() error {
	record, err := v.record()
	if err != nil {
		return err
	}
	data := usagePage{Days: usage.Days, Logged: record.UsageLog}
	if v.Query("days") == "7" {
		data.Days = week
	}
	if data.Chart, data.Runs, err = v.runsChart(data.Days); err != nil {
		return err
	}
	totals, err := v.Usage.Totals(v.Context(), v.database, data.Days)
	if err != nil {
		return err
	}
	data.Totals, data.Pager = cut(v, totals)
	return v.show("usage", "usage.html", v.T("Usage"), nil, data)
}

// runsChart draws the runs of each of the last days, those without any too, and adds them up.
func (v *visit) runsChart(days int) (_ template.HTML, total int64, _ error) {
	daily, err := v.Usage.Daily(v.Context(), v.database, days)
	if err != nil || len(daily) == 0 {
		return "", 0, err
	}
	const day = 24 * time.Hour
	first := v.Now().UTC().Truncate(day).AddDate(0, 0, 1-days)
	runs := map[usage.Kind][]float64{}
	for _, d := range daily {
		if i := int(d.Date.Sub(first) / day); i >= 0 && i < days { // midnight may have passed meanwhile
			if runs[d.Kind] == nil {
				runs[d.Kind] = make([]float64, days)
			}
			runs[d.Kind][i] += float64(d.Runs)
			total += d.Runs
		}
	}
	drawn := chart.Chart{Kind: chart.Line, Title: v.T("Runs a day"), Axis: v.T("Day"), Sequence: true}
	for i := range days {
		drawn.Labels = append(drawn.Labels, v.Date(first.AddDate(0, 0, i)))
	}
	for _, kind := range usageKinds {
		if runs[kind] != nil {
			drawn.Series = append(drawn.Series, chart.Series{Name: v.T(kindNames[kind]), Values: chart.Numbers(runs[kind]...)})
		}
	}
	html, err := chart.Render(v.Request, drawn)
	return html, total, err
}
