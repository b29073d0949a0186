package analysis

import (
	"strings"
	"sync"

	bleve "github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
)

// questionWords frame a question in Czech, Slovak, Polish, Estonian, Finnish,
// German, Dutch, French, Spanish, Portuguese, Italian and Russian. Other small
// words are common, and so count for little by themselves. These are rare in
// documentation, and would count as much as the subject of the question. None
// is an English word.
const questionWords = `
	jak jaký jaká jaké kde kdy kdo proč kolik mohu můžu chci  ako kedy prečo môžem  gdzie kiedy dlaczego czy mogę
	kuidas kus millal miks milline kas ma saan tahan  miten kuinka missä miksi voinko
	wie wann warum welche ich kann  waar waarom ik  pourquoi quel quelle je peux puis
	cómo dónde cuándo cuál puedo  onde quando posso  perché  как где когда почему могу`

var stopWords = sync.OnceValue(func() bleve.TokenMap {
	words := bleve.TokenMap{"can": true, "s": true} // "s" is what remains of a possessive
	for word := range strings.FieldsSeq(questionWords) {
		words.AddToken(string(Fold(nil, word)))
	}
	_ = words.LoadBytes(en.EnglishStopWords) // Reading from memory cannot fail.
	return words
})
