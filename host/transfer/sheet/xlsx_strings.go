package sheet

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strconv"

	"cellarer/sdk/abi"
)

const (
	maxSharedStrings = 16 << 20
	stringsInMemory  = 8 << 20
)

// sharedStrings is the table of texts that a workbook's cells refer to. The
// first texts stay in memory, and the rest go to a temporary file.
type sharedStrings struct {
	// ends are offsets in memory followed by spill. MaxUnpackedSize keeps them within 32 bits.
	ends   []uint32
	memory []byte
	spill  *os.File
	writer *bufio.Writer
}

func (b *workbook) loadStrings(part string) error {
	if part == "" {
		return nil
	}
	content, _, err := b.open(part)
	if err != nil {
		return err
	}
	defer content.Close()
	for items := newElements(content); err == nil; {
		err = b.strings.addNext(items)
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if b.strings.writer != nil {
		return b.strings.writer.Flush()
	}
	return nil
}

func (s *sharedStrings) addNext(items *elements) error {
	if _, err := items.seek("si"); err != nil {
		return err
	}
	text, err := items.richText()
	if err != nil {
		return err
	}
	if len(s.ends) == maxSharedStrings {
		return abi.Errorf(abi.CodeLimit, "the workbook has more than %d different texts", maxSharedStrings).WithHint("save the sheet as CSV")
	}
	s.ends = append(s.ends, s.start(len(s.ends))+uint32(len(text)))
	if s.spill == nil && len(s.memory)+len(text) <= stringsInMemory {
		s.memory = append(s.memory, text...)
		return nil
	}
	if s.spill == nil {
		if s.spill, err = os.CreateTemp("", "cellarer-strings-"); err != nil {
			return err
		}
		s.writer = bufio.NewWriter(s.spill)
	}
	_, err = s.writer.WriteString(text)
	return err
}

func (s *sharedStrings) start(index int) uint32 {
	if index == 0 {
		return 0
	}
	return s.ends[index-1]
}

func (s *sharedStrings) get(reference string) (string, error) {
	index, err := strconv.Atoi(reference)
	if err != nil || index < 0 || index >= len(s.ends) {
		return "", damaged("a cell refers to a text that is not there")
	}
	start, end := int(s.start(index)), int(s.ends[index])
	if end <= len(s.memory) {
		return string(s.memory[start:end]), nil
	}
	text := make([]byte, end-start)
	_, err = s.spill.ReadAt(text, int64(start-len(s.memory)))
	return string(text), err
}

func (s *sharedStrings) Close() error {
	if s.spill == nil {
		return nil
	}
	return errors.Join(s.spill.Close(), os.Remove(s.spill.Name()))
}
