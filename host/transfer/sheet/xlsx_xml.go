package sheet

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"cellarer/sdk/abi"
)

// characterEscape is how a workbook spells a character that XML cannot hold.
var characterEscape = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

// elements walks a large XML part in bounded memory.
type elements struct {
	decoder *xml.Decoder
	// budget is what the row or string at hand may still read.
	budget *io.LimitedReader
	depth  int
}

func newElements(content io.Reader) *elements {
	budget := &io.LimitedReader{R: content}
	e := &elements{decoder: xml.NewDecoder(bufio.NewReaderSize(budget, 64<<10)), budget: budget}
	e.renew()
	return e
}

func (e *elements) renew() { e.budget.N = MaxRowSize }

// token returns io.EOF only at the sound end of the part.
func (e *elements) token() (xml.Token, error) {
	token, err := e.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		e.depth++
	case xml.EndElement:
		e.depth--
	}
	switch {
	case err == nil:
		return token, nil
	case e.budget.N == 0:
		return nil, abi.Errorf(abi.CodeLimit, "the workbook has a row of more than %d MiB", MaxRowSize>>20).WithHint("shorten its cells")
	case !errors.Is(err, io.EOF):
		return nil, damaged(err)
	case e.depth != 0:
		return nil, damaged("a part ends too early")
	default:
		return nil, io.EOF
	}
}

// seek passes to the next element of a name, wherever it is.
func (e *elements) seek(name string) (xml.StartElement, error) {
	for {
		e.renew()
		token, err := e.token()
		if start, ok := token.(xml.StartElement); err != nil || ok && start.Name.Local == name {
			return start, err
		}
	}
}

// within reads to the end of the element just begun. It hands each piece of
// text to text, and each element to child, which may read it in the same way.
func (e *elements) within(child func(xml.StartElement) error, text func(xml.CharData)) error {
	for depth := e.depth; e.depth >= depth; {
		token, err := e.token()
		if errors.Is(err, io.EOF) {
			return damaged("its elements do not match")
		}
		if start, ok := token.(xml.StartElement); ok && child != nil {
			err = child(start)
		} else if data, ok := token.(xml.CharData); ok && text != nil {
			text(data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// text reads the text of the element just begun.
func (e *elements) text() (string, error) {
	var text strings.Builder
	err := e.within(nil, func(data xml.CharData) { text.Write(data) })
	return text.String(), err
}

// richText reads a string whose runs may differ in style, without its phonetic guide.
func (e *elements) richText() (string, error) {
	var text strings.Builder
	err := e.within(func(start xml.StartElement) error {
		switch start.Name.Local {
		case "t":
			return e.within(nil, func(data xml.CharData) { text.Write(data) })
		case "rPh":
			return e.within(nil, nil)
		default:
			return nil
		}
	}, nil)
	return unescape(text.String()), err
}

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return characterEscape.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
