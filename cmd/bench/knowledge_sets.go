package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// setEntry is a passage or a query.
type setEntry struct {
	ID    string `json:"_id"`
	Title string `json:"title"`
	Text  string `json:"text"`
}

func (e setEntry) fullText() string { return e.Title + "\n" + e.Text }

func eachEntry(path string, visit func(setEntry) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for lines := json.NewDecoder(file); lines.More(); {
		var entry setEntry
		if err := lines.Decode(&entry); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := visit(entry); err != nil {
			return err
		}
	}
	return nil
}

// retrievalSet is a corpus with queries and judgments.
type retrievalSet struct {
	corpus string
	// queries are those for which some passage is relevant.
	queries []setEntry
	// gains holds the relevance of passages, by query and passage.
	gains map[string]map[string]float64
}

func readRetrievalSet(dir string) (*retrievalSet, error) {
	judgments, err := os.ReadFile(filepath.Join(dir, "qrels.tsv"))
	if err != nil {
		return nil, err
	}
	set := &retrievalSet{corpus: filepath.Join(dir, "corpus.jsonl"), gains: map[string]map[string]float64{}}
	for line := range strings.Lines(string(judgments)) {
		var query, passage string
		var gain float64
		if _, err := fmt.Sscan(line, &query, &passage, &gain); err != nil || gain <= 0 {
			continue // the header, or a passage that is not relevant
		}
		if set.gains[query] == nil {
			set.gains[query] = map[string]float64{}
		}
		set.gains[query][passage] = gain
	}
	err = eachEntry(filepath.Join(dir, "queries.jsonl"), func(query setEntry) error {
		if set.gains[query.ID] != nil {
			set.queries = append(set.queries, query)
		}
		return nil
	})
	if err == nil && len(set.queries) == 0 {
		err = fmt.Errorf("%s has no query with a relevant passage", dir)
	}
	return set, err
}

// evaluate returns an engine's mean nDCG.
func (s *retrievalSet) evaluate(ctx context.Context, e searchEngine, scratch string) (float64, error) {
	dir, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return 0, err
	}
	if err := e.build(ctx, s.corpus, dir); err != nil {
		return 0, err
	}
	index, err := e.open(dir)
	if err != nil {
		return 0, err
	}
	defer index.Close()
	sum := 0.0
	for _, query := range s.queries {
		ids, err := index.search(ctx, query.Text)
		if err != nil {
			return 0, err
		}
		sum += nDCG(ids, s.gains[query.ID])
	}
	return sum / float64(len(s.queries)), nil
}

// nDCG follows trec_eval: a passage gains its relevance, discounted by the
// logarithm of its rank.
func nDCG(ranking []string, gains map[string]float64) float64 {
	ideal := slices.SortedFunc(maps.Keys(gains), func(a, b string) int { return cmp.Compare(gains[b], gains[a]) })
	discounted := func(ids []string) (sum float64) {
		for i, id := range ids[:min(len(ids), rankDepth)] {
			sum += gains[id] / math.Log2(float64(i+2))
		}
		return sum
	}
	return discounted(ranking) / discounted(ideal)
}

// writeDrawnCorpus writes passages of four sentences drawn from the set's own,
// so that words are as common as they are in real text.
func (s *retrievalSet) writeDrawnCorpus(path string, size int) error {
	var sentences []string
	err := eachEntry(s.corpus, func(e setEntry) error {
		sentences = append(sentences, strings.Split(e.Text, ". ")...)
		return nil
	})
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	random, out := rand.New(rand.NewPCG(1, 1)), bufio.NewWriter(file)
	pick := func() string { return sentences[random.IntN(len(sentences))] + ". " }
	for i := 0; i < size && err == nil; i++ {
		err = json.NewEncoder(out).Encode(setEntry{ID: strconv.Itoa(i), Text: pick() + pick() + pick() + pick()})
	}
	return errors.Join(err, out.Flush(), file.Close())
}

func (s *retrievalSet) sentences(n int) []string {
	texts := make([]string, min(n, len(s.queries)))
	for i := range texts {
		texts[i] = s.queries[i*len(s.queries)/len(texts)].Text
	}
	return texts
}

// keywords cuts each query down to its three longest words.
func (s *retrievalSet) keywords(n int) []string {
	texts := s.sentences(n)
	for i, text := range texts {
		words := wordsIn(text)
		slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
		texts[i] = strings.Join(words[:min(3, len(words))], " ")
	}
	return texts
}
