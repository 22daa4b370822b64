package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"
)

// excelize knows how a spreadsheet shows a value in each number format. It loads every part
// of a workbook that it opens, however large. So it is given an excerpt, with one
// empty sheet and nothing of the styles but their number formats.

const (
	excerptSheet = "Sheet1"
	excerptCell  = "A1"
)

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
	excerptCells  = `<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData/></worksheet>`
	excerptStyles = `<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">` +
		`<numFmts>%s</numFmts><cellXfs>%s</cellXfs></styleSheet>`
)

// formatter shows values in a workbook's styles. It is safe for concurrent use.
type formatter struct {
	// formatIDs has the number format of each style.
	formatIDs []int

	mu      sync.Mutex
	excerpt *excelize.File
	// textPatterns has, by format, how textMark is shown.
	textPatterns map[int]string
}

// textMark stands for a cell's text. It is a character for private use.
const textMark = "\ue000"

func (w *workbook) newFormatter() (*formatter, error) {
	styles, formatIDs, err := w.readStyles()
	if err != nil {
		return nil, err
	}
	var excerpt bytes.Buffer
	if err := w.writeExcerpt(&excerpt, styles); err != nil {
		return nil, err
	}
	inMemory := excelize.Options{UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: maxUnzipped}
	f := &formatter{formatIDs: formatIDs, textPatterns: make(map[int]string)}
	return f, safely(func() (err error) {
		f.excerpt, err = excelize.OpenReader(&excerpt, inMemory)
		return err
	})
}

// formatOf returns 0 for the general format, which the first style and unknown ones have.
func (f *formatter) formatOf(style int) int {
	if style <= 0 || style >= len(f.formatIDs) {
		return 0
	}
	return f.formatIDs[style]
}

// exactDigits is how many digits of a number a spreadsheet shows.
const exactDigits = 15

func (f *formatter) number(value string, style int) (string, error) {
	if f.formatOf(style) == 0 {
		style = 0
	}
	isWhole := strings.Trim(value, "0123456789") == "" && !strings.HasPrefix(value, "0")
	if value == "" || style == 0 && isWhole && len(value) <= exactDigits {
		return value, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.show(value, style)
}

func (f *formatter) text(value string, style int) (_ string, err error) {
	format := f.formatOf(style)
	if format == 0 || value == "" {
		return value, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	pattern, known := f.textPatterns[format]
	if !known {
		if pattern, err = f.show(textMark, style); err != nil {
			return "", err
		}
		f.textPatterns[format] = pattern
	}
	if pattern == textMark {
		return value, nil
	}
	return strings.ReplaceAll(pattern, textMark, value), nil
}

// show needs the lock to be held.
func (f *formatter) show(value string, style int) (shown string, err error) {
	err = safely(func() (err error) {
		if err := f.excerpt.SetCellStyle(excerptSheet, excerptCell, excerptCell, style); err != nil {
			return err
		}
		if err := f.excerpt.SetCellDefault(excerptSheet, excerptCell, value); err != nil {
			return err
		}
		shown, err = f.excerpt.GetCellValue(excerptSheet, excerptCell)
		return err
	})
	return shown, err
}

func (w *workbook) writeExcerpt(out io.Writer, styles string) error {
	archive := zip.NewWriter(out)
	return errors.Join(
		writePart(archive, "_rels/.rels", excerptRoot),
		writePart(archive, "xl/_rels/workbook.xml.rels", excerptRelations),
		writePart(archive, indexPart, fmt.Sprintf(excerptIndex, w.from1904)),
		writePart(archive, stylesPart, styles),
		writePart(archive, "xl/worksheets/sheet1.xml", excerptCells),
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

// readStyles returns the workbook's styles with nothing but their number formats, and
// the id of each style's format.
func (w *workbook) readStyles() (part string, formatIDs []int, err error) {
	var formats, styles strings.Builder
	var formatCount int
	err = walkSidePart(w.find(stylesPart), func(n *node) error {
		if style, found := n.starts("cellXfs", "xf"); found {
			formatIDs = append(formatIDs, formatID(style))
			if len(formatIDs) > maxStyles {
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
	if len(formatIDs) == 0 {
		styles.WriteString("<xf/>")
	}
	return fmt.Sprintf(excerptStyles, &formats, &styles), formatIDs, err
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
