package main

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/blevesearch/bleve/v2"
	_ "modernc.org/sqlite"

	knowledge "cellarer/knowledge-index"
)

// rankDepth is the number of hits that every engine is asked for.
const rankDepth = 10

// searchEngine builds an index in an empty folder, from a corpus.jsonl.
type searchEngine struct {
	name  string
	build func(ctx context.Context, corpus, dir string) error
	open  func(dir string) (searcher, error)
}

// searcher returns the ids of the best passages. Only Cellarer's also reads
// their text and cuts snippets.
type searcher interface {
	search(ctx context.Context, query string) ([]string, error)
	Close() error
}

var searchEngines = []searchEngine{
	{"Cellarer", buildKnowledge, func(dir string) (searcher, error) { return knowledgeSearcher{knowledge.Open(dir)}, nil }},
	{"bleve", buildBleve, openBleve},
	{"FTS5", buildFTS, func(dir string) (searcher, error) { return openFTS(dir) }},
}

func buildKnowledge(ctx context.Context, corpus, dir string) error {
	index := knowledge.Open(dir)
	defer index.Close()
	return index.Update(ctx, func(b *knowledge.Batch) error {
		return eachEntry(corpus, func(e setEntry) error {
			return b.Put(&knowledge.Document{Path: e.ID, Title: e.Title, Sections: []knowledge.Section{{Text: e.Text, Plain: e.Text}}})
		})
	})
}

type knowledgeSearcher struct{ index *knowledge.Index }

func (s knowledgeSearcher) search(ctx context.Context, query string) ([]string, error) {
	hits, err := knowledge.Search(ctx, knowledge.Query{Text: query, Limit: rankDepth}, s.index)
	ids := make([]string, len(hits))
	for i, hit := range hits {
		ids[i] = hit.Path
	}
	return ids, err
}

func (s knowledgeSearcher) Close() error {
	s.index.Close()
	return nil
}

// buildBleve uses bleve's default mapping, analyzer and scoring.
func buildBleve(_ context.Context, corpus, dir string) error {
	const batchSize = 1000
	index, err := bleve.New(filepath.Join(dir, "bleve"), bleve.NewIndexMapping())
	if err != nil {
		return err
	}
	batch := index.NewBatch()
	err = eachEntry(corpus, func(e setEntry) error {
		if err := batch.Index(e.ID, struct{ Text string }{e.fullText()}); err != nil || batch.Size() < batchSize {
			return err
		}
		defer batch.Reset()
		return index.Batch(batch)
	})
	return errors.Join(err, index.Batch(batch), index.Close())
}

type bleveSearcher struct{ bleve.Index }

func openBleve(dir string) (searcher, error) {
	index, err := bleve.Open(filepath.Join(dir, "bleve"))
	return bleveSearcher{index}, err
}

func (s bleveSearcher) search(ctx context.Context, query string) ([]string, error) {
	result, err := s.SearchInContext(ctx, bleve.NewSearchRequestOptions(bleve.NewMatchQuery(query), rankDepth, 0, false))
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(result.Hits))
	for i, hit := range result.Hits {
		ids[i] = hit.ID
	}
	return ids, nil
}

type ftsSearcher struct{ *sql.DB }

func openFTS(dir string) (ftsSearcher, error) {
	db, err := sql.Open("sqlite", filepath.Join(dir, "fts.sqlite")+"?_pragma=mmap_size(1000000000)")
	return ftsSearcher{db}, err
}

// buildFTS uses Porter stemming, folds accents, and merges the index into one.
func buildFTS(ctx context.Context, corpus, dir string) error {
	db, err := openFTS(dir)
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	exec := func(statement string, args ...any) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	}
	return errors.Join(
		exec(`CREATE VIRTUAL TABLE passages USING fts5(id UNINDEXED, text, tokenize = 'porter unicode61 remove_diacritics 2')`),
		eachEntry(corpus, func(e setEntry) error { return exec(`INSERT INTO passages VALUES (?, ?)`, e.ID, e.fullText()) }),
		exec(`INSERT INTO passages(passages) VALUES ('optimize')`),
		tx.Commit(),
	)
}

func (s ftsSearcher) search(ctx context.Context, query string) ([]string, error) {
	anyWord := `"` + strings.Join(wordsIn(query), `" OR "`) + `"`
	rows, err := s.QueryContext(ctx, `SELECT id FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT ?`, anyWord, rankDepth)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var ids []string
	for rows.Next() {
		var id string
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, rows.Err()
}

func wordsIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
}
