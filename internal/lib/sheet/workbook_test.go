package sheet

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"duan/internal/lib/fault"
)

const sheetPart = "xl/worksheets/sheet1.xml"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func unzip(t testing.TB, text string) *zip.Reader {
	t.Helper()
	archive, err := zip.NewReader(strings.NewReader(text), int64(len(text)))
	must(t, err)
	return archive
}

func partOf(t testing.TB, archive fs.FS, name string) string {
	t.Helper()
	data, err := fs.ReadFile(archive, name)
	must(t, err)
	return string(data)
}

func blankWorkbook(t testing.TB) *zip.Reader {
	f := excelize.NewFile()
	defer f.Close()
	_, err := f.NewSheet("Other")
	must(t, errors.Join(err, f.SetCellFormula("Other", "A1", "1+2")))
	buffer, err := f.WriteToBuffer()
	must(t, err)
	return unzip(t, buffer.String())
}

// withSheet returns the workbook with other XML for its first sheet.
func withSheet(t testing.TB, blank *zip.Reader, text string) string {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for _, part := range blank.File {
		if part.Name != sheetPart {
			must(t, archive.Copy(part))
		}
	}
	part, err := archive.CreateHeader(&zip.FileHeader{Name: sheetPart})
	must(t, err)
	_, err = io.WriteString(part, text)
	must(t, errors.Join(err, archive.Close()))
	return out.String()
}

var oneColumn = Additions{Columns: []Addition{{Heading: "new", At: Appended}}, HeaderRow: 1}

func oneCell(int) ([]string, error) { return []string{"=<"}, nil }

const (
	inserted = `" t="inlineStr"><is><t>=&lt;</t></is></c>`
	rowsIn   = `<worksheet><dimension ref="A1:D3"/><sheetData><row r="1" spans="1:4"><c r="A1" s="0"><v>007</v></c><c r="C1" s="0"/><c r="D1" s="0"/></row>` +
		`<row r="2"/><row><c><f>HYPERLINK("x")</f><extLst/></c><c><v>1</v></c></row></sheetData><extLst/></worksheet>`
	rowsOut = `<worksheet><sheetData><row r="1"><c r="A1" s="0"><v>007</v></c><c r="C1` + inserted + `<c r="D1" s="0"/></row>` +
		`<row r="2"/><row><c><f>HYPERLINK("x")</f><extLst/></c><c><v>1</v></c><c r="C3` + inserted + `</row></sheetData><extLst/></worksheet>`
)

func TestExtendingAWorkbookChangesNothingButTheNewCells(t *testing.T) {
	blank := blankWorkbook(t)
	table, err := Open(fileOf(withSheet(t, blank, rowsIn)), Options{})
	must(t, err)
	defer table.Close()
	var out strings.Builder
	must(t, table.Extend(&out, oneColumn, oneCell))
	for _, part := range blank.File {
		want := partOf(t, blank, part.Name)
		if part.Name == sheetPart {
			want = rowsOut
		}
		if got := partOf(t, unzip(t, out.String()), part.Name); got != want {
			t.Errorf("%s is\n%s\nwant\n%s", part.Name, got, want)
		}
	}
}

func TestAWorkbookThatUnzipsPastTheLimitIsRefusedUnread(t *testing.T) {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for _, name := range []string{"a.xml", "b.xml"} {
		// The parts hold nothing, so to read one would give another error.
		_, err := archive.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: maxUnzipped/2 + 1})
		must(t, err)
	}
	must(t, archive.Close())
	if _, err := Open(fileOf(out.String()), Options{}); !fault.Is(err, fault.TooLarge) {
		t.Errorf("got %v, want a refusal for its size", err)
	}
}

func wellFormed(text string) bool {
	for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
		if _, err := decoder.Token(); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

func FuzzWorkbook(f *testing.F) {
	blank := blankWorkbook(f)
	f.Add(rowsIn)
	f.Add(`<x:worksheet xmlns:x="x"><x:sheetData><x:row r="2"><x:c r="B2"><x:f si="0">HYPERLINK(A1,"a")</x:f></x:c></x:row></x:sheetData><hyperlink ref="A1:B2" id="r"/></x:worksheet>`)
	f.Fuzz(func(t *testing.T, text string) {
		table, err := Open(fileOf(withSheet(t, blank, text)), Options{})
		if err != nil {
			return
		}
		defer table.Close()
		for row, err := range table.Rows() {
			if err != nil || row.Number > 100 {
				return
			}
		}
		var out strings.Builder
		if table.Extend(&out, oneColumn, oneCell) != nil {
			return
		}
		if got := partOf(t, unzip(t, out.String()), sheetPart); wellFormed(text) && !wellFormed(got) {
			t.Errorf("%s\nbecame\n%s", text, got)
		}
	})
}
