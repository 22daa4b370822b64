package sheet

import (
	"archive/zip"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"duan/internal/lib/fault"
)

// workbook is one sheet of an .xlsx file. It is read, and new cells are written, by streaming
// over the sheet's XML. excelize holds a whole sheet in memory for that, and rebuilds the file.
type workbook struct {
	archive *zip.Reader
	memory  allowance
	cells   *scratchFile
	texts   sharedTexts
	formats *formatter
	// name is the sheet's, index its place among all sheets, and others the other
	// visible ones.
	name   string
	index  int
	others []string
	// part is the sheet's file in the archive.
	part     *zip.File
	partName string
	// from1904 is set if the workbook counts days from 1904.
	from1904 bool
	layout
}

func openWorkbook(f File, name string) (Table, error) {
	archive, err := openArchive(f)
	if err != nil {
		return nil, err
	}
	w := &workbook{archive: archive, memory: allowanceFor(archive)}
	if err := w.choose(name); err != nil {
		return nil, err
	}
	if err := w.load(f.Scratch); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// load reads the chosen sheet into files in the folder scratch.
func (w *workbook) load(scratch string) (err error) {
	if w.formats, err = w.newFormatter(); err != nil {
		return err
	}
	if w.texts.file, err = newScratchFile(scratch); err != nil {
		return err
	}
	if w.cells, err = newScratchFile(scratch); err != nil {
		return err
	}
	if err := w.readSharedTexts(); err != nil {
		return err
	}
	return w.readLayout()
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

// choose takes the named sheet, or the first that is visible.
func (w *workbook) choose(wanted string) error {
	index := w.find(indexPart)
	if index == nil {
		return damaged(fmt.Errorf("it has no %s", indexPart))
	}
	targets, err := w.relations(indexPart)
	if err != nil {
		return err
	}
	count := 0
	err = walkSidePart(index, func(n *node) error {
		if properties, found := n.starts("workbookPr"); found {
			w.from1904, _ = strconv.ParseBool(attribute(properties, "date1904"))
		}
		s, found := n.starts("sheets", "sheet")
		if !found {
			return nil
		}
		if count == maxSheets {
			return errTooManySheets.New(maxSheets)
		}
		// Excel's names have up to 31 characters.
		name := fmt.Sprintf("%.100s", attribute(s, "name"))
		state, target := attribute(s, "state"), targets[attribute(s, "id")]
		visible := (state == "" || state == "visible") && !strings.Contains(target, "chartsheet")
		if w.name == "" && (strings.EqualFold(name, wanted) || wanted == "" && visible) {
			w.name, w.index, w.partName = name, count, resolve(indexPart, target)
		} else if visible {
			w.others = append(w.others, name)
		}
		count++
		return nil
	})
	if err != nil {
		return err
	}
	if w.name == "" {
		return errNoSuchSheet.New(wanted, fmt.Sprintf("%q", w.others))
	}
	w.part = w.find(w.partName)
	if w.part == nil {
		return damaged(fmt.Errorf("it has no %s", w.partName))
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

// IsWorkbook reports whether a table is a sheet of a workbook.
func IsWorkbook(t Table) bool {
	_, ok := t.(*workbook)
	return ok
}

// CountsFrom1904 reports whether a table's dates are days since 1904, and not 1900.
func CountsFrom1904(t Table) bool {
	w, ok := t.(*workbook)
	return ok && w.from1904
}

func (w *workbook) CanHold(string) bool { return true }

func (w *workbook) Describe() fault.Note { return formatSheet.New(w.name) }

func (*workbook) Loose() bool { return false }

func (w *workbook) Close() error {
	w.cells.close()
	w.texts.file.close()
	return nil
}
