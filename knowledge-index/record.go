package knowledge

import (
	"encoding/json"

	"github.com/blevesearch/bleve/v2/document"
	index "github.com/blevesearch/bleve_index_api"

	"cellarer/knowledge-index/internal/analysis"
)

// A segment holds, for each page, one record with the whole document and then
// one for each passage. The id of them all is the page's path.
const (
	fieldPath     = "_id"
	fieldDocument = "document"
	fieldTitle    = "title"
	fieldSection  = "section"
	fieldText     = "text"
	fieldHead     = "head"  // encoded terms
	fieldLabel    = "label" // encoded terms
	fieldBody     = "body"  // encoded terms
)

// postingFields names the field for each kind of feature that has postings.
var postingFields = map[analysis.Kind]string{analysis.Stem: "stem", analysis.Prefix: "prefix", analysis.Stop: "stop"}

// key is an entry in the dictionary of postings.
type key struct {
	kind analysis.Kind
	text string
}

// keysOf appends the keys under which a term is found.
func keysOf(dst []key, term analysis.Term) []key {
	switch term.Role {
	case analysis.StopWord:
		return append(dst, key{analysis.Stop, term.Stem})
	case analysis.Identifier:
		return append(dst, key{analysis.Stem, term.Stem})
	default:
		return append(dst, key{analysis.Stem, term.Stem}, key{analysis.Prefix, term.Prefix()})
	}
}

func documentRecord(doc *Document) (index.Document, error) {
	encoded, err := json.Marshal(doc)
	if err != nil {
		return nil, err
	}
	return newRecord(doc.Path, storedField(fieldDocument, encoded)), nil
}

// passageRecord also leaves the passage's features in p.
func passageRecord(path string, psg passage, p *profile) index.Document {
	head, body := analysis.Encode(psg.head), analysis.Encode(psg.body)
	p.reset()
	p.add(fieldHead, head)
	p.add(fieldBody, body)
	fields := []document.Field{
		storedField(fieldTitle, []byte(psg.title)), storedField(fieldSection, []byte(psg.section)),
		storedField(fieldText, []byte(psg.text)), storedField(fieldHead, head), storedField(fieldBody, body),
		storedField(fieldLabel, analysis.Encode(psg.label)),
	}
	var counts [analysis.Stop + 1]index.TokenFrequencies
	for kind, name := range postingFields {
		counts[kind] = index.TokenFrequencies{}
		fields = append(fields, &countedField{
			TextField: document.NewTextFieldWithIndexingOptions(name, nil, nil, index.IndexField),
			counts:    counts[kind], length: max(1, p.length),
		})
	}
	countTerms(counts[:], psg.head, headWeight)
	countTerms(counts[:], psg.body, 1)
	return newRecord(path, fields...)
}

func countTerms(counts []index.TokenFrequencies, terms []analysis.Term, weight int) {
	var keys [2]key
	for _, term := range terms {
		for _, k := range keysOf(keys[:0], term) {
			entry := counts[k.kind][k.text]
			if entry == nil {
				entry = &index.TokenFreq{}
				counts[k.kind][k.text] = entry
			}
			entry.SetFrequency(entry.Frequency() + weight)
		}
	}
}

func newRecord(path string, fields ...document.Field) index.Document {
	record := document.NewDocument(path)
	record.Fields = append(fields, storedField(fieldPath, []byte(path)))
	return record
}

func storedField(name string, value []byte) document.Field {
	return document.NewTextFieldWithIndexingOptions(name, nil, value, index.StoreField)
}

// countedField hands bleve terms that are counted already, which spares it an
// object for every token.
type countedField struct {
	*document.TextField
	counts index.TokenFrequencies
	length int
}

func (f *countedField) AnalyzedLength() int { return f.length }

func (f *countedField) AnalyzedTokenFrequencies() index.TokenFrequencies { return f.counts }

// profile holds the features of one passage, as often as they count.
type profile struct {
	features []analysis.Feature
	length   int
	// label holds the features of the section's own heading.
	label []analysis.Feature
}

func (p *profile) reset() { p.features, p.label, p.length = p.features[:0], p.label[:0], 0 }

// add takes one stored field of the passage's record.
func (p *profile) add(field string, value []byte) {
	times := 0
	switch field {
	case fieldHead:
		times = headWeight
	case fieldBody:
		times = 1
	case fieldLabel:
		p.label, _ = analysis.Features(p.label, value)
	}
	for range times {
		var words int
		p.features, words = analysis.Features(p.features, value)
		p.length += words
	}
}
