package insight

import (
	"cmp"
	"context"

	"cellarer/host/database"
	"cellarer/host/entities"
	"cellarer/host/exactjson"
	"cellarer/host/identity"
	"cellarer/host/suggest"
	"cellarer/host/usage"
	"cellarer/sdk/abi"
)

// Service offers get_insight.
type Service struct {
	databases *database.Set
	usage     *usage.Log
}

// New returns a service. Give its [Service.NoteSlowRead] to the entities' service.
func New(databases *database.Set, log *usage.Log) *Service { return &Service{databases, log} }

// Report is the result of get_insight. It has one of the three lists.
type Report struct {
	Usage   []usage.Total `json:"usage,omitzero"`
	Counts  []Count       `json:"counts,omitzero"`
	Missing []Missing     `json:"missing,omitzero"`

	Days      int    `json:"days,omitempty"`
	Truncated bool   `json:"truncated,omitempty"`
	NextSkip  int    `json:"next_skip,omitempty"`
	Hint      string `json:"hint,omitempty"`
}

// MarshalJSON uses the standard encoder, as the gate's does not know omitzero.
func (r *Report) MarshalJSON() ([]byte, error) {
	type plain Report
	return exactjson.Encode((*plain)(r)), nil
}

// Get is get_insight. The caller must be an admin, which the gate checks.
func (s *Service) Get(ctx context.Context, caller *identity.Caller, args *abi.GetInsight) (*Report, error) {
	if args.Days < 0 || args.Days > usage.Days || args.Skip < 0 {
		return nil, abi.Errorf(abi.CodeInvalid, "days must be from 1 to %d, and skip cannot be negative", usage.Days)
	}
	db, record, err := s.databases.Of(ctx, caller)
	if err != nil {
		return nil, err
	}
	report, days := &Report{}, cmp.Or(args.Days, usage.Days)
	switch view := cmp.Or(args.View, "usage"); view {
	case "usage":
		if report.Days = days; !record.UsageLog {
			report.Hint = "nothing is being counted; the operator can set usage_log=true"
		}
		totals, err := s.usage.Totals(ctx, caller.Database, days)
		report.Usage = fit(report, totals, args.Skip)
		return report, err
	case "counts":
		err = db.Use(ctx, caller, func(snapshot *database.Snapshot) error {
			counts, err := count(ctx, snapshot, snapshot.Model.Types)
			report.Counts = fit(report, counts, args.Skip)
			return err
		})
	case "indexes":
		if report.Days = days; !record.TakesWrites() {
			report.Hint = "the database is read-only here, so a fix must be made in its source"
		}
		var missing []Missing
		missing, err = s.missingIndexes(ctx, db, caller.Database, days)
		report.Missing = fit(report, missing, args.Skip)
	default:
		views := []string{"usage", "counts", "indexes"}
		err = suggest.For(abi.Errorf(abi.CodeInvalid, "no view `%.40s`", view).WithHint("ask for usage, counts or indexes"), view, views)
	}
	return report, err
}

// fit returns the items after skip that fit in a result, and tells the report if there are more.
func fit[T any](report *Report, items []T, skip int) []T {
	page, nextSkip := entities.PageOf(items, skip)
	if nextSkip > 0 {
		report.Truncated, report.NextSkip, report.Hint = true, nextSkip, "there is more; repeat the call with skip set to next_skip"
	}
	return page
}
