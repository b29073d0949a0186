package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
)

// knowledgeRun is one run of the search benchmark.
type knowledgeRun struct {
	data    string
	sets    []string
	sizes   []int
	queries int

	scratch string
	report  report
}

func newKnowledgeCommand() *cobra.Command {
	var r knowledgeRun
	cmd := &cobra.Command{
		Use:     "knowledge",
		Short:   "Measure the knowledge index beside bleve as it comes and SQLite FTS5",
		Example: "  bench knowledge --data ~/beir --sets scifact,nfcorpus --passages 10000",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if r.data == "" || len(r.sets) == 0 || r.queries < 1 {
				return errors.New("name the folder of the retrieval sets with --data, and at least one set and one query")
			}
			if r.scratch, err = os.MkdirTemp("", "cellarer-bench"); err != nil {
				return err
			}
			defer os.RemoveAll(r.scratch)
			r.report = report{cmd.OutOrStdout()}
			if err := r.measureRanking(cmd.Context()); err != nil {
				return err
			}
			return r.measureSpeed(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&r.data, "data", os.Getenv("CELLARER_TEST_DATA"), "folder with a folder for each set: corpus.jsonl, queries.jsonl and qrels.tsv, as in BEIR")
	flags.StringSliceVar(&r.sets, "sets", []string{"scifact", "ntrex-cs", "ntrex-et"}, "sets to rank; speed is measured on text drawn from the first")
	flags.IntSliceVar(&r.sizes, "passages", []int{10_000, 100_000}, "sizes at which to measure speed; 0 for none")
	flags.IntVar(&r.queries, "queries", 100, "queries of each kind to time")
	cmd.AddCommand(newKnowledgeBuildCommand())
	return cmd
}

// newKnowledgeBuildCommand lets an index be built by a process of its own, whose
// memory is then that of the build alone.
func newKnowledgeBuildCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "build ENGINE CORPUS DIR",
		Hidden: true,
		Args:   cobra.ExactArgs(3),
		RunE: func(cmd *cobra.Command, args []string) error {
			position, err := strconv.Atoi(args[0])
			if err != nil {
				return err
			}
			return searchEngines[position].build(cmd.Context(), args[1], args[2])
		},
	}
}

func (r *knowledgeRun) measureRanking(ctx context.Context) error {
	r.report.heading("Ranking, nDCG@10")
	r.report.header(comparisonHeader("Set")...)
	for _, name := range r.sets {
		set, err := readRetrievalSet(filepath.Join(r.data, name))
		if err != nil {
			return err
		}
		scores := make([]float64, len(searchEngines))
		for i, e := range searchEngines {
			if scores[i], err = set.evaluate(ctx, e, r.scratch); err != nil {
				return fmt.Errorf("%s on %s: %w", e.name, name, err)
			}
		}
		r.report.row(comparisonRow(name, "%.4f", scores)...)
	}
	return nil
}

func (r *knowledgeRun) measureSpeed(ctx context.Context) error {
	set, err := readRetrievalSet(filepath.Join(r.data, r.sets[0]))
	if err != nil {
		return err
	}
	for _, size := range r.sizes {
		if size < 1 {
			continue
		}
		r.report.heading("Speed over " + humanize.Comma(int64(size)) + " passages")
		corpus := filepath.Join(r.scratch, "corpus.jsonl")
		if err := set.writeDrawnCorpus(corpus, size); err != nil {
			return err
		}
		dirs, err := r.measureBuilds(ctx, corpus)
		if err != nil {
			return err
		}
		if err := r.measureQueries(ctx, set, dirs); err != nil {
			return err
		}
	}
	return nil
}

// measureBuilds returns the folder of each engine's index.
func (r *knowledgeRun) measureBuilds(ctx context.Context, corpus string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	r.report.header("Engine", "Indexing", "CPU time", "Peak memory", "Peak without mapped files")
	dirs := make([]string, len(searchEngines))
	for i, e := range searchEngines {
		if dirs[i], err = os.MkdirTemp(r.scratch, ""); err != nil {
			return nil, err
		}
		start := time.Now()
		p, err := startProcess(ctx, []string{self, "knowledge", "build", strconv.Itoa(i), corpus, dirs[i]})
		if err != nil {
			return nil, err
		}
		if err := p.wait(); err != nil {
			return nil, err
		}
		cpu := p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
		r.report.row(e.name, figure(time.Since(start).Seconds())+" s", figure(cpu.Seconds())+" s", megabytes(p.peak.Load()), megabytes(p.peakOwn.Load()))
	}
	return dirs, nil
}

func (r *knowledgeRun) measureQueries(ctx context.Context, set *retrievalSet, dirs []string) error {
	searchers := make([]searcher, len(dirs))
	for i, dir := range dirs {
		s, err := searchEngines[i].open(dir)
		if err != nil {
			return err
		}
		defer s.Close()
		searchers[i] = s
	}
	r.report.header(comparisonHeader("Median query, ms")...)
	for _, kind := range []struct {
		name    string
		queries []string
	}{{"whole sentences", set.sentences(r.queries)}, {"three keywords", set.keywords(r.queries)}} {
		medians, err := medianMilliseconds(ctx, searchers, kind.queries)
		if err != nil {
			return err
		}
		r.report.row(comparisonRow(kind.name, "%.2f", medians)...)
	}
	return nil
}

// medianMilliseconds has the engines take turns, so that a busy moment of the
// machine costs them all. A first round warms their caches.
func medianMilliseconds(ctx context.Context, searchers []searcher, queries []string) ([]float64, error) {
	times := make([][]float64, len(searchers))
	for range 2 {
		clear(times)
		for _, query := range queries {
			for i, s := range searchers {
				start := time.Now()
				if _, err := s.search(ctx, query); err != nil {
					return nil, err
				}
				times[i] = append(times[i], time.Since(start).Seconds()*1000)
			}
		}
	}
	medians := make([]float64, len(times))
	for i := range times {
		medians[i] = median(times[i])
	}
	return medians, nil
}

func comparisonHeader(first string) []string {
	cells := []string{first}
	for _, e := range searchEngines {
		cells = append(cells, e.name)
	}
	for _, e := range searchEngines[1:] {
		cells = append(cells, "Ratio to "+e.name)
	}
	return cells
}

func comparisonRow(first, format string, values []float64) []string {
	cells := []string{first}
	for _, value := range values {
		cells = append(cells, fmt.Sprintf(format, value))
	}
	for _, value := range values[1:] {
		cells = append(cells, fmt.Sprintf("%.3f×", values[0]/value))
	}
	return cells
}
