package codec

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// literal marks the bytes that stand for themselves inside a JSON string.
var literal = func() (table [256]bool) {
	for b := range table {
		table[b] = b >= ' ' && b != '"' && b != '\\'
	}
	return table
}()

// The escapes of one letter, and what each stands for.
const (
	escapeLetters = `"\/bfnrt`
	escapedBytes  = "\"\\/\b\f\n\r\t"
)

func appendString(out []byte, text string) []byte {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, string(utf8.RuneError))
	}
	out = append(out, '"')
	for {
		n := literalPrefix(text)
		if out = append(out, text[:n]...); n == len(text) {
			return append(out, '"')
		}
		const digits = "0123456789abcdef"
		if at := strings.IndexByte(escapedBytes, text[n]); at >= 0 {
			out = append(out, '\\', escapeLetters[at])
		} else {
			out = append(out, '\\', 'u', '0', '0', digits[text[n]>>4], digits[text[n]&15])
		}
		text = text[n+1:]
	}
}

// literalPrefix counts the leading bytes that need no escape. Go compiles each
// turn of a loop for WebAssembly to a costly jump, so it takes four at a time.
func literalPrefix(text string) int {
	i := 0
	for ; i+4 <= len(text); i += 4 {
		four := text[i : i+4]
		switch {
		case !literal[four[0]]:
			return i
		case !literal[four[1]]:
			return i + 1
		case !literal[four[2]]:
			return i + 2
		case !literal[four[3]]:
			return i + 3
		}
	}
	for i < len(text) && literal[text[i]] {
		i++
	}
	return i
}

// string reads a string whose opening quote is next. One without escapes
// shares the memory of the input.
func (s *scanner) string() string {
	start := s.at + 1
	s.at = start + literalPrefix(s.text[start:])
	if s.at < len(s.text) && s.text[s.at] == '"' {
		s.at++
		return s.text[start : s.at-1]
	}
	out := []byte(s.text[start:s.at])
	for s.accept('\\') {
		out = utf8.AppendRune(out, s.escape())
		n := literalPrefix(s.text[s.at:])
		out = append(out, s.text[s.at:s.at+n]...)
		s.at += n
	}
	if !s.accept('"') {
		s.expected("the end of a string")
	}
	return string(out)
}

// escape reads what follows a backslash.
func (s *scanner) escape() rune {
	if !s.accept('u') {
		at := strings.IndexByte(escapeLetters, s.current())
		if at < 0 {
			s.expected("an escape")
			return 0
		}
		s.at++
		return rune(escapedBytes[at])
	}
	first, ok := hex(s.text[s.at:])
	if !ok {
		s.expected("four hexadecimal digits")
		return 0
	}
	s.at += 4
	if rest, ok := strings.CutPrefix(s.text[s.at:], `\u`); ok && utf16.IsSurrogate(first) {
		second, _ := hex(rest)
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			s.at += len(`\u0000`)
			return pair
		}
	}
	return first
}

func hex(text string) (rune, bool) {
	if len(text) < 4 {
		return 0, false
	}
	code, err := strconv.ParseUint(text[:4], 16, 16)
	return rune(code), err == nil
}
