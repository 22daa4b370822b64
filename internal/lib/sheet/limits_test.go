package sheet

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"duan/internal/lib/fault"
)

// parts are a workbook's, by name.
type parts map[string]string

// zipped returns a blank workbook in which some parts are replaced or added.
func (p parts) zipped(t testing.TB) string {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for _, part := range blankWorkbook(t).File {
		if _, replaced := p[part.Name]; !replaced {
			must(t, archive.Copy(part))
		}
	}
	for name, text := range p {
		must(t, writePart(archive, name, text))
	}
	must(t, archive.Close())
	return out.String()
}

func sheetOf(rows, after string) string {
	return "<worksheet><sheetData>" + rows + "</sheetData>" + after + "</worksheet>"
}

const sheetRelations = "xl/worksheets/_rels/sheet1.xml.rels"

func relationTo(target string) string {
	return `<Relationships><Relationship Id="r" Target="` + target + `"/></Relationships>`
}

// readThrough returns the first error of opening a file and reading its rows.
func readThrough(file File) error {
	table, err := Open(file, Options{})
	if err != nil {
		return err
	}
	defer table.Close()
	for _, err := range table.Rows() {
		if err != nil {
			return err
		}
	}
	return CheckRoom(table, 2)
}

func TestAWorkbookPastALimitIsRefusedByName(t *testing.T) {
	many := strings.Repeat
	styles := func(inner string) parts { return parts{stylesPart: "<styleSheet>" + inner + "</styleSheet>"} }
	rows := func(inner string) parts { return parts{sheetPart: sheetOf(inner, "")} }
	manyParts := parts{}
	for i := range maxParts {
		manyParts[fmt.Sprint(i)] = ""
	}
	for _, c := range []struct {
		cause fault.Name
		parts parts
	}{
		{"too-many-parts", manyParts},
		{"too-many-sheets", parts{indexPart: "<workbook><sheets>" + many("<sheet/>", maxSheets+1) + "</sheets></workbook>"}},
		{"too-many-styles", styles("<cellXfs>" + many("<xf/>", maxStyles+1) + "</cellXfs>")},
		{"too-many-formats", styles("<numFmts>" + many("<numFmt/>", maxFormats+1) + "</numFmts>")},
		{"format-too-long", styles(`<numFmts><numFmt formatCode="` + many("@", 200) + `"/></numFmts>`)},
		{"cell-too-large", rows("<row><c><v>" + many("a", 2*maxToken) + "</v></c></row>")},
		{"cell-too-large", parts{textsPart: "<sst><si>" + many("<r><t>0123456789</t></r>", 50_000) + "</si></sst>"}},
		{"workbook-row-too-large", rows("<row><c><v>" + many("<![CDATA["+many("a", 1000)+"]]>", 3000) + "</v></c></row>")},
		{"workbook-row-too-large", parts{
			textsPart: "<sst><si><t>" + many("a", 30_000) + "</t></si></sst>",
			sheetPart: sheetOf("<row>"+many(`<c t="s"><v>0</v></c>`, 100)+"</row>", ""),
		}},
		{"too-many-cells", rows(many(`<row><c r="XFA1"><v>1</v></c></row>`, 7000))},
		{"too-many-texts", parts{
			sheetRelations: relationTo("https://example.com/"),
			sheetPart:      sheetOf(`<row r="1000000"/>`, `<hyperlink ref="A1:Z1000000" id="r"/>`),
		}},
		{"workbook-damaged", rows(many("<a>", 100) + many("</a>", 100))},
		{"workbook-damaged", rows(`<row r="1"/><row r="1"/>`)},
		{"workbook-damaged", rows(`<row><c r="B1"><v>1</v></c><c r="A1"><v>2</v></c></row>`)},
		{"workbook-damaged", rows(`<row><c t="s"><v>9</v></c></row>`)},
		{"workbook-damaged", rows(`<row><c></row><row><c><v>1</v></c></row>`)},
	} {
		err := readThrough(fileOf(c.parts.zipped(t)))
		if err == nil || fault.Explain(err).Cause() != c.cause {
			t.Errorf("got %v, want %s", err, c.cause)
		}
	}
}

func TestPartsThatHoldNoCellsAreNotRead(t *testing.T) {
	const broken = "<not XML"
	must(t, readThrough(fileOf(parts{"xl/calcChain.xml": broken, "xl/theme/theme1.xml": broken}.zipped(t))))
}

func TestATextFilePastALimitIsRefusedByName(t *testing.T) {
	const row = "https://example.com/,a\n"
	for cause, texts := range map[fault.Name][]string{
		"too-many-columns": {
			strings.Repeat(strings.Repeat(",", 1_000_000)+"\n", 2),
			"url,name\n" + row + strings.Repeat("a,", 100_000),
		},
		"row-far-wider": {"url" + strings.Repeat(",a", 10_000) + "\n" + strings.Repeat(row, 300)},
	} {
		for _, text := range texts {
			if err := readThrough(fileOf(text)); err == nil || fault.Explain(err).Cause() != cause {
				t.Errorf("got %v, want %s", err, cause)
			}
		}
	}
	asWideAsExcel := strings.Repeat("Mei,https://example.com/"+strings.Repeat(",", maxColumns-2)+"\n", 3)
	must(t, readThrough(fileOf("name,url\n"+asWideAsExcel)))
}

func TestAWorkbooksTemporaryFilesStayInItsScratchFolder(t *testing.T) {
	file := fileOf(parts{sheetPart: sheetOf(strings.Repeat("<row><c><v>1</v></c></row>", 100), "")}.zipped(t))
	file.Scratch = t.TempDir()
	table, err := Open(file, Options{})
	must(t, err)
	must(t, table.Extend(io.Discard, oneColumn, oneCell))
	must(t, table.Close())
	if afterwards, _ := os.ReadDir(file.Scratch); len(afterwards) > 0 {
		t.Errorf("the folder still holds %v", afterwards)
	}
	file.Scratch = filepath.Join(file.Scratch, "missing")
	if _, err := Open(file, Options{}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("without the folder, opening gives %v", err)
	}
}
