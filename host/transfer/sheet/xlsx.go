package sheet

import (
	"archive/zip"
	"encoding/xml"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"cellarer/sdk/abi"
)

const (
	// MaxUnpackedSize bounds all the parts of a workbook together.
	MaxUnpackedSize = 2 << 30
	// maxIndexSize bounds each of the parts that are read whole: the lists of sheets and styles.
	maxIndexSize = 16 << 20
)

// defaultSheetName matches what spreadsheets call a sheet that nobody has named.
var defaultSheetName = regexp.MustCompile(`(?i)^(sheet|worksheet|list|hárok|arkusz|munka|leht|tabelle|feuil|feuille|hoja|foglio|blad|ark|taul|planilha|folha|sayfa|лист|аркуш|シート|工作表) ?\d*$`)

// workbook is an XLSX file, as ECMA-376 describes it.
type workbook struct {
	parts    map[string]*zip.File
	sheets   []*worksheet
	formats  []cellFormat
	strings  sharedStrings
	from1904 bool
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

func damaged(cause any) *abi.Error {
	return abi.Errorf(abi.CodeInvalid, "the file is not a sound XLSX workbook: %v", cause).WithHint("open it in a spreadsheet, and save it as XLSX or CSV")
}

func (f *File) openWorkbook(content *io.SectionReader, options Options) error {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return damaged(err)
	}
	book := &workbook{parts: map[string]*zip.File{}}
	f.closers = append(f.closers, &book.strings)
	// archive/zip fails on a part that is longer than it declares.
	room := uint64(MaxUnpackedSize)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return abi.Errorf(abi.CodeLimit, "the workbook unpacks to more than %d GiB", MaxUnpackedSize>>30).WithHint("save the sheet as CSV, which may be of any size")
		}
		room -= part.UncompressedSize64
		book.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	if err := book.load(); err != nil {
		return err
	}
	chosen, err := book.choose(options.Sheet, options.LikelySheet, f.Name)
	if err != nil {
		return err
	}
	f.source, f.Sheet = chosen, chosen.name
	if !defaultSheetName.MatchString(chosen.name) {
		f.Name = chosen.name
	}
	return nil
}

func (b *workbook) open(name string) (io.ReadCloser, int64, error) {
	part := b.parts[strings.ToLower(name)]
	if part == nil {
		return nil, 0, damaged("it has no " + name)
	}
	content, err := part.Open()
	if err != nil {
		return nil, 0, damaged(err)
	}
	return content, int64(part.UncompressedSize64), nil
}

func (b *workbook) decode(name string, into any) error {
	content, size, err := b.open(name)
	if err != nil {
		return err
	}
	defer content.Close()
	if size > maxIndexSize {
		return abi.Errorf(abi.CodeLimit, "the workbook's %s unpacks to more than %d MiB", name, maxIndexSize>>20).WithHint("save the sheet as CSV")
	}
	if err := xml.NewDecoder(content).Decode(into); err != nil {
		return damaged(err)
	}
	return nil
}

// related returns what a part refers to, with each Target as a part's name and
// each Type cut to its last word.
func (b *workbook) related(part string) ([]relationship, error) {
	folder, name := path.Split(part)
	var list struct{ Relationship []relationship }
	err := b.decode(folder+"_rels/"+name+".rels", &list)
	for i, r := range list.Relationship {
		target, absolute := strings.CutPrefix(r.Target, "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		list.Relationship[i] = relationship{r.ID, path.Base(r.Type), target}
	}
	return list.Relationship, err
}

func (b *workbook) load() error {
	roots, err := b.related("")
	if err != nil {
		return err
	}
	main := slices.IndexFunc(roots, func(r relationship) bool { return r.Type == "officeDocument" })
	if main < 0 {
		return damaged("it holds no document")
	}
	related, err := b.related(roots[main].Target)
	if err != nil {
		return err
	}
	worksheets, others := map[string]string{}, map[string]string{}
	for _, r := range related {
		if others[r.Type] = r.Target; r.Type == "worksheet" {
			worksheets[r.ID] = r.Target
		}
	}
	if err := b.loadSheets(roots[main].Target, worksheets); err != nil {
		return err
	}
	if err := b.loadFormats(others["styles"]); err != nil {
		return err
	}
	return b.loadStrings(others["sharedStrings"])
}

func (b *workbook) loadSheets(name string, partByID map[string]string) error {
	var index struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := b.decode(name, &index); err != nil {
		return err
	}
	b.from1904 = index.Properties.From1904
	for _, s := range index.Sheets {
		if part, ok := partByID[s.ID]; ok {
			b.sheets = append(b.sheets, &worksheet{book: b, name: s.Name, part: part, hidden: s.State != "" && s.State != "visible"})
			delete(partByID, s.ID)
		}
	}
	if len(b.sheets) == 0 {
		return damaged("it has no sheet")
	}
	return nil
}
