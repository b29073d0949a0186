package spelling

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// monthNames are in English, Czech, Slovak, German, French, Spanish, Italian,
// Portuguese, Dutch and Estonian, as they stand in a date.
var monthNames = [12][]string{
	{"january", "ledna", "leden", "januára", "januar", "jänner", "janvier", "enero", "gennaio", "janeiro", "januari", "jaanuar"},
	{"february", "února", "únor", "februára", "februar", "février", "febrero", "febbraio", "fevereiro", "februari", "veebruar"},
	{"march", "března", "březen", "marca", "märz", "mrz", "mars", "marzo", "março", "maart", "mrt", "märts"},
	{"april", "dubna", "duben", "apríla", "avril", "abril", "aprile", "aprill"},
	{"may", "května", "květen", "mája", "mai", "mayo", "maggio", "maio", "mei"},
	{"june", "června", "červen", "júna", "juni", "juin", "junio", "giugno", "junho", "juuni"},
	{"july", "července", "červenec", "júla", "juli", "juillet", "julio", "luglio", "julho", "juuli"},
	{"august", "srpna", "srpen", "augusta", "août", "agosto", "augustus"},
	{"september", "září", "septembra", "septembre", "septiembre", "settembre", "setembro"},
	{"october", "října", "říjen", "októbra", "oktober", "octobre", "octubre", "ottobre", "outubro", "oktoober"},
	{"november", "listopadu", "listopad", "novembra", "novembre", "noviembre", "novembro"},
	{"december", "prosince", "prosinec", "decembra", "dezember", "décembre", "diciembre", "dicembre", "dezembro", "detsember"},
}

// monthNamed returns the month with this name, or the only one whose name
// begins so, or zero.
func monthNamed(name string) int {
	name = strings.ToLower(name)
	found, matches := 0, 0
	for i, names := range monthNames {
		if slices.Contains(names, name) {
			return i + 1
		}
		if slices.ContainsFunc(names, func(full string) bool { return strings.HasPrefix(full, name) }) {
			found, matches = i+1, matches+1
		}
	}
	if matches != 1 || utf8.RuneCountInString(name) < len("jan") {
		return 0
	}
	return found
}

var (
	trueWords  = []string{"true", "yes", "pravda", "ano", "áno", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "vero", "prawda", "tak", "tõene", "jah"}
	falseWords = []string{"false", "no", "nepravda", "ne", "nie", "falsch", "nein", "faux", "non", "falso", "fałsz", "väär", "ei"}
	missing    = []string{"na", "n/a", "#n/a", "n.a.", "null", "none", "nan", `\n`, "-", "--", "\u2013", "\u2014"}
	totals     = []string{"total", "totals", "grand total", "sum", "celkem", "součet", "spolu", "summe", "gesamt", "totale", "totaal", "razem", "suma", "kokku", "итого", "合計", "合计"}
)

// ParseBoolean reads a word for true or false.
func ParseBoolean(text string) (value, ok bool) {
	value = isOneOf(text, trueWords)
	return value, value || isOneOf(text, falseWords)
}

// ParseFlag also reads the letters and digits that mean true or false only
// where a truth value is expected.
func ParseFlag(text string) (value, ok bool) {
	if len(text) == 1 {
		return strings.Contains("1yYtT", text), strings.Contains("1yYtT0nNfF", text)
	}
	return ParseBoolean(text)
}

// IsMissing reports whether text is a common way to write that there is no value.
func IsMissing(text string) bool { return isOneOf(text, missing) }

// IsTotal reports whether text is the label of a row of totals.
func IsTotal(text string) bool { return isOneOf(strings.TrimRight(text, ": "), totals) }

func isOneOf(text string, words []string) bool {
	for _, word := range words {
		if len(word) == len(text) && strings.EqualFold(word, text) {
			return true
		}
	}
	return false
}
