package sheet

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// workbook is one sheet of an .xlsx file. excelize reads its cells. Hyperlinks
// are read, and new cells written, by streaming over the sheet's XML, since
// excelize holds a whole sheet in memory for either, and rebuilds the file.
type workbook struct {
	archive *zip.Reader
	cells   *excelize.File
	// name is the sheet's, part its file in the archive, and others the other
	// visible sheets.
	name, part string
	others     []string
	// from1904 is set if the workbook counts days from 1904.
	from1904 bool
	layout
}

type workbookXML struct {
	Properties struct {
		From1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name     string `xml:"name,attr"`
		State    string `xml:"state,attr"`
		Relation string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

func damaged(err error) error {
	return errWorkbookDamaged.New(err.Error())
}

func openWorkbook(f File, name string) (_ Table, err error) {
	if f.Size > MaxWorkbook {
		return nil, errWorkbookTooLarge.New(MaxWorkbook >> 20)
	}
	w := new(workbook)
	if w.archive, err = zip.NewReader(f, f.Size); err != nil {
		return nil, damaged(err)
	}
	// archive/zip refuses a part that holds more than it declares.
	var unzipped uint64
	for _, part := range w.archive.File {
		if unzipped += min(part.UncompressedSize64, maxUnzipped+1); unzipped > maxUnzipped {
			return nil, errWorkbookUnzipsTooLarge.New(maxUnzipped >> 20)
		}
	}
	if err := w.choose(name); err != nil {
		return nil, err
	}
	if err := w.readLayout(); err != nil {
		return nil, damaged(err)
	}
	err = safely(func() (err error) {
		w.cells, err = excelize.OpenReader(f.reader(), excelize.Options{UnzipSizeLimit: maxUnzipped})
		return err
	})
	return w, err
}

// safely keeps a workbook that makes the library panic from ending the program.
func safely(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = damaged(err)
		}
	}()
	return read()
}

func (w *workbook) open(part string) (io.ReadCloser, error) {
	i := slices.IndexFunc(w.archive.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, part) })
	if i < 0 {
		return nil, fmt.Errorf("it has no %s: %w", part, errNoPart)
	}
	return w.archive.File[i].Open()
}

var errNoPart = errors.New("a part is missing")

func readPart[T any](w *workbook, part string) (content T, err error) {
	r, err := w.open(part)
	if err != nil {
		return content, err
	}
	defer r.Close()
	err = xml.NewDecoder(r).Decode(&content)
	return content, err
}

// relations returns the targets that a part refers to, by id.
func (w *workbook) relations(part string) (map[string]string, error) {
	all, err := readPart[struct {
		Relations []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}](w, path.Join(path.Dir(part), "_rels", path.Base(part)+".rels"))
	targets := make(map[string]string, len(all.Relations))
	for _, r := range all.Relations {
		targets[r.ID] = r.Target
	}
	if errors.Is(err, errNoPart) {
		return targets, nil
	}
	return targets, err
}

// choose takes the named sheet, or the first that is visible.
func (w *workbook) choose(name string) error {
	const index = "xl/workbook.xml"
	book, err := readPart[workbookXML](w, index)
	if err != nil {
		return damaged(err)
	}
	targets, err := w.relations(index)
	if err != nil {
		return damaged(err)
	}
	w.from1904 = book.Properties.From1904
	for _, s := range book.Sheets {
		target := targets[s.Relation]
		visible := (s.State == "" || s.State == "visible") && !strings.Contains(target, "chartsheet")
		if w.name == "" && (strings.EqualFold(s.Name, name) || name == "" && visible) {
			if w.name, w.part = s.Name, path.Join("xl", target); strings.HasPrefix(target, "/") {
				w.part = target[1:]
			}
		} else if visible {
			w.others = append(w.others, s.Name)
		}
	}
	if w.name == "" {
		return errNoSuchSheet.New(name, fmt.Sprintf("%q", w.others))
	}
	return nil
}

// OtherSheets returns the visible sheets that a table, if it is a workbook's, is not.
func OtherSheets(t Table) []string {
	if w, ok := t.(*workbook); ok {
		return w.others
	}
	return nil
}

// CountsFrom1904 reports whether a table's dates are days since 1904, and not 1900.
func CountsFrom1904(t Table) bool {
	w, ok := t.(*workbook)
	return ok && w.from1904
}

func (w *workbook) Rows() iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		var shown, held *excelize.Rows
		err := safely(func() (err error) {
			if shown, err = w.cells.Rows(w.name); err == nil {
				held, err = w.cells.Rows(w.name)
			}
			return err
		})
		if err != nil {
			yield(nil, err)
			return
		}
		defer shown.Close()
		defer held.Close()
		for number, more := 1, true; more; number++ {
			var row *Row
			err := safely(func() (err error) {
				if more = shown.Next() && held.Next(); more {
					row, err = w.row(number, shown, held)
				}
				return errors.Join(err, shown.Error())
			})
			if (more || err != nil) && !yield(row, err) || err != nil {
				return
			}
		}
	}
}

func (w *workbook) row(number int, shown, held *excelize.Rows) (*Row, error) {
	texts, errShown := shown.Columns()
	values, errHeld := held.Columns(excelize.Options{RawCellValue: true})
	row := &Row{Number: number, Cells: make([]Cell, max(len(texts), len(values)))}
	for i, text := range texts {
		row.Cells[i].Text = trim(text)
	}
	for i, value := range values {
		row.Cells[i].Value = value
		// A long number is shown rounded, as 8.6138E+12, but is held whole.
		if Rounded(row.Cells[i].Text) && strings.Trim(value, "0123456789") == "" {
			row.Cells[i].Text = value
		}
	}
	for _, l := range w.links[number] {
		if l.column >= len(row.Cells) {
			row.Cells = append(row.Cells, make([]Cell, l.column+1-len(row.Cells))...)
		}
		row.Cells[l.column].Link, row.Cells[l.column].Computed = l.target, l.target == ""
	}
	return row, errors.Join(errShown, errHeld)
}

func (w *workbook) Describe() string { return fmt.Sprintf("the sheet %q", w.name) }

func (*workbook) Loose() bool { return false }

func (w *workbook) Close() error { return w.cells.Close() }
