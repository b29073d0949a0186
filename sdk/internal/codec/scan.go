package codec

import (
	"errors"
	"strconv"
	"strings"
)

// scanner reads JSON's syntax. The first failure is kept, and moves it to the
// end of the text, where every loop stops.
type scanner struct {
	text  string
	at    int
	depth int
	err   error
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.at = len(s.text)
}

func (s *scanner) expected(what string) {
	if s.err == nil {
		s.fail(errors.New("invalid JSON at byte " + strconv.Itoa(s.at) + ": expected " + what))
	}
}

// current returns the next byte, or zero at the end.
func (s *scanner) current() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return 0
}

// peek returns the next byte that is not a space.
func (s *scanner) peek() byte {
	if b := s.current(); b > ' ' {
		return b
	}
	return s.skipSpace()
}

func (s *scanner) skipSpace() byte {
	for {
		b := s.current()
		if b != ' ' && b != '\n' && b != '\t' && b != '\r' {
			return b
		}
		s.at++
	}
}

func (s *scanner) accept(b byte) bool {
	if s.current() != b {
		return false
	}
	s.at++
	return true
}

func (s *scanner) end() error {
	if s.skipSpace(); s.at < len(s.text) {
		s.expected("the end")
	}
	return s.err
}

// open enters the object or array that is next, and reports whether it has a
// first item.
func (s *scanner) open(closer byte) bool {
	s.at++
	if s.peek() == closer {
		s.at++
		return false
	}
	if s.depth++; s.depth > maxDepth {
		s.expected("less nesting")
	}
	return s.err == nil
}

// next reports whether another item follows.
func (s *scanner) next(closer byte) bool {
	switch s.peek() {
	case ',':
		s.at++
		return true
	case closer:
		s.at++
		s.depth--
	default:
		s.expected("a comma or " + string(closer))
	}
	return false
}

// key reads a member's name and its colon.
func (s *scanner) key() string {
	if s.peek() != '"' {
		s.expected("a name in quotes")
		return ""
	}
	name := s.string()
	if s.peek() != ':' {
		s.expected("a colon")
		return ""
	}
	s.at++
	return name
}

func (s *scanner) word(word string) {
	if strings.HasPrefix(s.text[s.at:], word) {
		s.at += len(word)
	} else {
		s.expected(word)
	}
}

func (s *scanner) boolean() bool {
	value := s.current() == 't'
	s.word(strconv.FormatBool(value))
	return value
}

func (s *scanner) number() string {
	start := s.at
	s.accept('-')
	if !s.accept('0') {
		s.digits()
	}
	if s.accept('.') {
		s.digits()
	}
	if s.current()|0x20 == 'e' {
		s.at++
		_ = s.accept('+') || s.accept('-')
		s.digits()
	}
	return s.text[start:s.at]
}

func (s *scanner) digits() {
	text, at := s.text, s.at
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	if at == s.at {
		s.expected("a value")
		return
	}
	s.at = at
}

// skip passes over a value, and returns its text.
func (s *scanner) skip() string {
	first := s.peek()
	start := s.at
	switch first {
	case '"':
		s.string()
	case '{':
		for more := s.open('}'); more; more = s.next('}') {
			s.key()
			s.skip()
		}
	case '[':
		for more := s.open(']'); more; more = s.next(']') {
			s.skip()
		}
	case 't', 'f':
		s.boolean()
	case 'n':
		s.word("null")
	default:
		s.number()
	}
	return s.text[start:s.at]
}
