package sheet

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// excelize loads every part of a workbook that it opens, however large. So it is
// given an excerpt: the one sheet and the shared texts, both already checked
// against the limits, and of the styles only their number formats.

// excerptSheet is the sheet's name in the excerpt.
const excerptSheet = "Sheet1"

// inMemory is the size up to which excelize keeps a part off the disk.
const inMemory = 512 << 10

// The excerpt's parts that are the same for every workbook, but for one value.
const (
	excerptRoot = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
		`<Relationship Id="r" Type="` + excelize.SourceRelationshipOfficeDocument + `" Target="xl/workbook.xml"/>` +
		`</Relationships>`
	excerptRelations = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
		`<Relationship Id="r" Type="` + excelize.SourceRelationshipWorkSheet + `" Target="worksheets/sheet1.xml"/>` +
		`</Relationships>`
	excerptIndex = `<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" ` +
		`xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><workbookPr date1904="%t"/>` +
		`<sheets><sheet name="` + excerptSheet + `" sheetId="1" r:id="r"/></sheets></workbook>`
	excerptStyles = `<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">` +
		`<numFmts>%s</numFmts><cellXfs>%s</cellXfs></styleSheet>`
)

// openExcerpt sets the reader of cells. Its files go in the folder scratch.
func (w *workbook) openExcerpt(styles, scratch string) error {
	file, err := os.CreateTemp(scratch, "duan-sheet-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(w.writeExcerpt(file, styles), file.Close()); err != nil {
		return err
	}
	options := excelize.Options{UnzipSizeLimit: 2 * maxUnzipped, UnzipXMLSizeLimit: inMemory, TmpDir: scratch}
	return safely(func() (err error) {
		w.cells, err = excelize.OpenFile(file.Name(), options)
		return err
	})
}

func (w *workbook) writeExcerpt(out io.Writer, styles string) error {
	archive := zip.NewWriter(out)
	return errors.Join(
		writePart(archive, "_rels/.rels", excerptRoot),
		writePart(archive, "xl/_rels/workbook.xml.rels", excerptRelations),
		writePart(archive, indexPart, fmt.Sprintf(excerptIndex, w.from1904)),
		writePart(archive, stylesPart, styles),
		copyPart(archive, "xl/worksheets/sheet1.xml", w.part),
		copyPart(archive, textsPart, w.find(textsPart)),
		archive.Close(),
	)
}

func writePart(archive *zip.Writer, name, text string) error {
	out, err := archive.CreateHeader(&zip.FileHeader{Name: name})
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, text)
	return err
}

// copyPart copies a part, if there is one, under another name.
func copyPart(archive *zip.Writer, name string, part *zip.File) error {
	if part == nil {
		return nil
	}
	renamed := *part
	renamed.Name = name
	return archive.Copy(&renamed)
}

// readStyles returns the workbook's styles with nothing but their number formats.
func (w *workbook) readStyles() (string, error) {
	var formats, styles strings.Builder
	var formatCount, styleCount int
	err := walkSidePart(w.find(stylesPart), func(n *node) error {
		if style, found := n.starts("cellXfs", "xf"); found {
			styleCount++
			if styleCount > maxStyles {
				return errTooManyStyles.New(maxStyles)
			}
			fmt.Fprintf(&styles, `<xf numFmtId="%d"/>`, formatID(style))
		}
		if format, found := n.starts("numFmts", "numFmt"); found {
			formatCount++
			if formatCount > maxFormats {
				return errTooManyFormats.New(maxFormats)
			}
			return writeFormat(&formats, format)
		}
		return nil
	})
	return fmt.Sprintf(excerptStyles, &formats, &styles), err
}

func formatID(e xml.StartElement) int {
	id, _ := strconv.Atoi(attribute(e, "numFmtId")) // 0 is the general format
	return id
}

func writeFormat(out io.Writer, format xml.StartElement) error {
	code := attribute(format, "formatCode16")
	if code == "" {
		code = attribute(format, "formatCode")
	}
	if len(code) > maxFormatLength || strings.Count(code, "@") > maxFormatCopies {
		return errFormatTooLong.New(code)
	}
	_, err := fmt.Fprintf(out, `<numFmt numFmtId="%d" formatCode="%s"/>`, formatID(format), escaped(code))
	return err
}

func escaped(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder never fails
	return out.String()
}

// measureTexts returns the length of each shared text.
func (w *workbook) measureTexts() (lengths []int32, err error) {
	var start int64
	err = walk(w.find(textsPart), func(n *node) error {
		if element, isStart := n.token.(xml.StartElement); isStart && element.Name.Local == "si" {
			if !n.at("si") {
				return errors.New("a shared text is out of place")
			}
			start = n.offset
			lengths = append(lengths, 0)
			return w.memory.take(sharedTextCost)
		}
		if len(n.path) < 2 || n.path[1] != "si" {
			return nil
		}
		if n.offset-start > maxToken {
			return errCellTooLarge.New(maxToken >> 20)
		}
		if text, isText := n.token.(xml.CharData); isText {
			lengths[len(lengths)-1] += int32(len(text))
		}
		return nil
	})
	return lengths, err
}
