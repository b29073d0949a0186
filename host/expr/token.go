package expr

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	// tokenWord is a name or a keyword: only its place tells which.
	tokenWord
	tokenQuotedName
	tokenText
	tokenNumber
	tokenParam
	tokenSymbol
)

type token struct {
	kind tokenKind
	text string
	// at is the offset of its first byte.
	at int
}

var symbols = []string{"<=", ">=", "<>", "!=", "==", "||", "=", "<", ">", "+", "-", "*", "/", "%", "(", ")", ",", "."}

func inName(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func isDigit(text string, at int) bool { return at < len(text) && text[at]-'0' <= 9 }

// span returns the length of the run of characters at the start of text that pass in.
func span(text string, in func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, in))
}

// advance moves to the next token.
func (p *parser) advance() {
	p.previousEnd = p.offset
	p.offset += span(p.source[p.offset:], unicode.IsSpace)
	rest := p.source[p.offset:]
	p.token = token{at: p.offset}
	if rest == "" || p.err != nil {
		return
	}
	switch first := rest[0]; {
	case first == '\'':
		p.scanQuoted(tokenText, '\'')
	case first == '"' || first == '`':
		p.scanQuoted(tokenQuotedName, first)
	case first == '[':
		p.scanQuoted(tokenQuotedName, ']')
	case isDigit(rest, 0) || first == '.' && isDigit(rest, 1):
		p.take(tokenNumber, numberLength(rest))
	case first == ':' && span(rest[1:], inName) > 0:
		p.offset++
		p.take(tokenParam, span(rest[1:], inName))
	case span(rest, inName) > 0:
		p.take(tokenWord, span(rest, inName))
	default:
		p.scanSymbol(rest)
	}
}

func (p *parser) take(kind tokenKind, length int) {
	p.token.kind, p.token.text = kind, p.source[p.offset:p.offset+length]
	p.offset += length
}

func numberLength(text string) int {
	digits := func(at int) int {
		for isDigit(text, at) {
			at++
		}
		return at
	}
	end := digits(0)
	if strings.HasPrefix(text[end:], ".") {
		end = digits(end + 1)
	}
	if end+1 < len(text) && text[end]|0x20 == 'e' {
		exponent := end + 1
		if text[exponent] == '+' || text[exponent] == '-' {
			exponent++
		}
		if isDigit(text, exponent) {
			end = digits(exponent)
		}
	}
	return end
}

// scanQuoted reads up to the closing mark, which is doubled where it is meant as itself.
func (p *parser) scanQuoted(kind tokenKind, closing byte) {
	mark := string(closing)
	for end := p.offset + 1; end < len(p.source); end++ {
		if p.source[end] != closing {
			continue
		}
		if strings.HasPrefix(p.source[end+1:], mark) {
			end++
			continue
		}
		p.token.kind, p.token.text = kind, strings.ReplaceAll(p.source[p.offset+1:end], mark+mark, mark)
		p.offset = end + 1
		return
	}
	p.fail("this quote is never closed", "end it with "+mark+", and write "+mark+mark+" for one inside it")
}

func (p *parser) scanSymbol(rest string) {
	if strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "/*") {
		p.fail("an expression has no comments", "leave the comment out")
		return
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(rest, symbol) {
			p.take(tokenSymbol, len(symbol))
			return
		}
	}
	r, _ := utf8.DecodeRuneInString(rest)
	cure, known := foreignSymbols[rest[0]]
	if !known {
		cure = `put text in 'single quotes' and an unusual name in "double quotes"`
	}
	p.fail("unexpected `"+string(r)+"`", cure)
}
