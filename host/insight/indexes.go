package insight

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/textindex"
	"cellarer/host/usage"
	"cellarer/sdk/abi"
)

const (
	// smallType is the number of entities below which a scan is as quick as an index. A
	// reference or a row rule is advised one all the same: those are scanned for each of many rows.
	smallType = 1000
	// mostReasons are spelt out for one index.
	mostReasons = 5
)

// Missing is an index that would make reads quicker.
type Missing struct {
	Type       string   `json:"type"`
	Properties []string `json:"properties"`
	Entities   int64    `json:"entities"`
	Reason     string   `json:"reason"`
	Fix        Fix      `json:"fix"`
}

// Fix is an item for write_model's `create`.
type Fix struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	Set  struct {
		EntityType string   `json:"entity_type"`
		Properties []string `json:"properties"`
		Text       bool     `json:"text,omitempty"`
	} `json:"set"`
}

// finding is a need, with why it was found.
type finding struct {
	need
	t       *model.EntityType
	reasons []string
	// lostMS is the time of the slow reads that had the need.
	lostMS float64
	// always says that it is advised however small its type.
	always   bool
	entities int64
}

// analysis gathers the findings on one snapshot.
type analysis struct {
	*database.Snapshot
	findings []*finding
}

// missingIndexes puts first those whose lack has cost the most time, and then those of the largest types.
func (s *Service) missingIndexes(ctx context.Context, db *database.Database, name string, days int) ([]Missing, error) {
	slow, err := s.usage.SlowReads(ctx, name, days)
	if err != nil {
		return nil, err
	}
	var a analysis
	if a.Snapshot, err = db.Now(ctx); err != nil {
		return nil, err
	}
	a.findInSlowReads(slow)
	a.findInDesign()
	a.findInRules()
	a.findInSchema()
	if err := a.weigh(ctx); err != nil {
		return nil, err
	}
	missing := make([]Missing, len(a.findings))
	for i, f := range a.findings {
		missing[i] = f.advice(i + 1)
	}
	return missing, nil
}

// add joins a need to an earlier finding whose index would serve it too.
func (a *analysis) add(n need, always bool, lostMS float64, reason string) {
	t := a.Model.Type(n.Type, nil)
	switch {
	case t == nil || t.View:
		return
	case n.isText() && (textindex.StateOf(a.Model, t) == textindex.Current || textindex.Check(a.Model, t) != nil):
		return
	case !n.isText() && (n.isMetIn(t) || slices.ContainsFunc(n.properties(), func(name string) bool { return t.Property(name, nil) == nil })):
		return
	}
	at := slices.IndexFunc(a.findings, func(f *finding) bool {
		return f.t == t && f.isText() == n.isText() && (n.isText() || n.servedBy(f.properties()[0]))
	})
	if at < 0 {
		at, a.findings = len(a.findings), append(a.findings, &finding{need: n, t: t})
	}
	f := a.findings[at]
	if f.always, f.lostMS = f.always || always, f.lostMS+lostMS; !slices.Contains(f.reasons, reason) {
		f.reasons = append(f.reasons, reason)
	}
}

func (a *analysis) findInSlowReads(slow []usage.Total) {
	for _, total := range slow {
		var n need
		if json.Unmarshal([]byte(total.Name), &n) != nil {
			continue
		}
		what := "reads by " + strings.Join(n.properties(), ", ")
		if n.isText() {
			what = "text searches"
		}
		a.add(n, false, total.TotalMS, fmt.Sprintf("slow %s: %d, of %g ms on average", what, total.Runs, total.MeanMS))
	}
}

func (a *analysis) findInDesign() {
	for _, query := range a.Model.Design.Queries {
		a.findIn(query.EntityType, query.Filter, query.Sort, false, "the query `"+query.Name+"` needs it")
	}
	for _, control := range a.Model.Design.Controls {
		reason := "the view page `" + control.ViewPage + "` needs it"
		if control.Form != "" {
			reason = "the form `" + control.Form + "` needs it"
		}
		a.findIn(control.EntityType, control.Filter, control.Sort, false, reason)
	}
}

func (a *analysis) findInRules() {
	for _, grant := range a.Policy.Grants {
		for _, t := range a.Model.Types {
			if grant.Where != "" && grant.Can&rights.Read != 0 && (grant.Type == t.Name || grant.Type == abi.AllTypes) {
				a.findIn(t.Name, grant.Where, nil, true, "a row rule for "+grant.To+" needs it")
			}
		}
	}
}

func (a *analysis) findIn(typeName, filter string, sort []string, always bool, reason string) {
	if t := a.Model.Type(typeName, nil); t != nil {
		for _, n := range needsOf(expr.NewQuery(a.Model, expr.Context{}).From(expr.Everything{}, t), filter, sort) {
			a.add(n, always, 0, reason)
		}
	}
}

func (a *analysis) findInSchema() {
	for _, t := range a.Model.Types {
		for _, r := range t.AllReferrers() {
			a.add(need{Type: r.From.Name, Equal: model.Names(r.Properties)}, true, 0, "joins from "+t.Name+" follow this reference")
		}
		if textindex.StateOf(a.Model, t) == textindex.Outdated {
			a.add(need{Type: t.Name}, true, 0, "the text index was made for other properties, and is not used")
		}
	}
}

// weigh counts the findings' entities, drops those not worth an index, and orders the rest.
func (a *analysis) weigh(ctx context.Context) error {
	var types []*model.EntityType
	for _, f := range a.findings {
		if !slices.Contains(types, f.t) {
			types = append(types, f.t)
		}
	}
	counts, err := count(ctx, a.Snapshot, types)
	if err != nil {
		return err
	}
	for _, f := range a.findings {
		f.entities = *counts[slices.Index(types, f.t)].Count
	}
	a.findings = slices.DeleteFunc(a.findings, func(f *finding) bool { return !f.always && f.entities < smallType })
	slices.SortStableFunc(a.findings, func(x, y *finding) int {
		return cmp.Or(cmp.Compare(y.lostMS, x.lostMS), cmp.Compare(y.entities, x.entities))
	})
	return nil
}

func (f *finding) advice(number int) Missing {
	reasons := f.reasons
	if len(reasons) > mostReasons {
		reasons = append(reasons[:mostReasons], fmt.Sprintf("and %d more", len(reasons)-mostReasons))
	}
	m := Missing{Type: f.t.Name, Properties: f.properties(), Entities: f.entities, Reason: strings.Join(reasons, "; ")}
	if f.isText() {
		m.Properties = model.Names(textindex.Properties(f.t))
	}
	m.Fix.Kind, m.Fix.ID = "index", "$fix"+strconv.Itoa(number)
	m.Fix.Set.EntityType, m.Fix.Set.Properties, m.Fix.Set.Text = m.Type, m.Properties, f.isText()
	return m
}
