// Package sheet reads tables as people save them, as text or as workbooks, and
// writes them out again with columns added. What was there is copied and not
// rebuilt, so no cell changes. Where a file can be read in two ways, it says so
// and does not guess.
package sheet

import (
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"duan/internal/lib/fault"
)

// File is an input that can be read many times.
type File struct {
	io.ReaderAt
	Name string
	Size int64
	// Scratch is the folder for temporary files. By default it is the system's.
	Scratch string
}

func (f File) reader() *io.SectionReader { return io.NewSectionReader(f, 0, f.Size) }

// Options settle what cannot be told from a file. Empty ones are detected.
type Options struct {
	Encoding  string `placeholder:"NAME" help:"The file's encoding: utf-8, utf-16le, utf-16be, gbk, big5 or windows-1252."`
	Separator string `placeholder:"CHAR" help:"What separates cells: a character, tab, or none for a plain list."`
	Sheet     string `placeholder:"NAME" help:"Which sheet of a workbook to read."`
	// PreferCells splits lines that could as well be one URL each, where they are all alike.
	PreferCells bool `kong:"-"`
}

// Row is one row of a table.
type Row struct {
	// Number counts from 1, as a spreadsheet does.
	Number int
	Cells  []Cell
	// raw and end are the row and its line ending as a text file has them.
	raw, end string
}

// Cell is one cell of a row.
type Cell struct {
	// Text is what a spreadsheet shows, trimmed.
	Text string
	// Link is a workbook cell's hyperlink, and Value what it holds unformatted.
	Link, Value string
	// Computed is set if the cell's hyperlink is a formula's result, which a
	// workbook does not keep. Text is then only its label.
	Computed bool
}

// Cell returns a cell, which is empty past the row's end.
func (r *Row) Cell(column int) Cell {
	if column < 0 || column >= len(r.Cells) {
		return Cell{}
	}
	return r.Cells[column]
}

// Width returns how many cells there are up to the last that is not empty.
func (r *Row) Width() int {
	width := len(r.Cells)
	for width > 0 && r.Cells[width-1].Text == "" && r.Cells[width-1].Link == "" {
		width--
	}
	return width
}

// HasURL reports whether any cell is plainly a web address.
func (r *Row) HasURL() bool {
	return slices.ContainsFunc(r.Cells, func(c Cell) bool { return IsURL(c.URL()) })
}

// URL returns the cell's hyperlink, or else its text.
func (c Cell) URL() string {
	if c.Link != "" {
		return c.Link
	}
	return c.Text
}

// Table is a file's rows.
type Table interface {
	// Rows reads the rows from the start.
	Rows() iter.Seq2[*Row, error]
	// Extend writes the file with new cells. more is called for rows in order, and
	// returns a cell for each of the additions, or none to leave the row alone.
	Extend(w io.Writer, additions Additions, more func(row int) ([]string, error)) error
	// CanHold reports whether Extend can write every character of text.
	CanHold(text string) bool
	// Describe says how the file is being read.
	Describe() fault.Note
	// Loose reports whether cells are split at a separator, so that a row can
	// have more of them than its writer meant.
	Loose() bool
	Close() error
}

// Open reads enough of a file to tell its form.
func Open(f File, o Options) (Table, error) {
	switch {
	case isWorkbook(f):
		return openWorkbook(f, o.Sheet)
	case f.startsWith("\xd0\xcf\x11\xe0"):
		return nil, errOldOrLockedWorkbook.New()
	}
	return openText(f, o)
}

func isWorkbook(f File) bool { return f.startsWith("PK\x03\x04") }

func (f File) startsWith(signature string) bool {
	head := make([]byte, len(signature))
	n, _ := f.ReadAt(head, 0)
	return string(head[:n]) == signature
}

// TooLarge is the error for a file of more than MaxText bytes.
func TooLarge() error { return errFileTooLarge.New(MaxText >> 20) }

// IsURL reports whether text is plainly a web address.
func IsURL(text string) bool {
	start := strings.ToLower(text[:min(len(text), 8)])
	return strings.HasPrefix(start, "http://") || strings.HasPrefix(start, "https://") || strings.HasPrefix(start, "www.")
}

var bareURL = regexp.MustCompile(`^(?i)(([\pL\d_-]+\.)+\pL{2,}(:\d+)?([/?#].*)?|(mailto|tel|sms):.+)$`)

// MayBeURL reports whether text could be a destination, such as example.com/a.
func MayBeURL(text string) bool { return IsURL(text) || bareURL.MatchString(text) }

// ColumnName returns the letters that a spreadsheet calls a column by.
func ColumnName(column int) string {
	if column < 26 {
		return string(rune('A' + column))
	}
	return ColumnName(column/26-1) + ColumnName(column%26)
}

func trim(text string) string {
	if isVisible := func(b byte) bool { return b > ' ' && b <= '~' }; text == "" || isVisible(text[0]) && isVisible(text[len(text)-1]) {
		return text
	}
	return strings.TrimSpace(strings.Trim(strings.TrimSpace(text), "\ufeff\u200b\x1a"))
}

var scientific = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)

// Rounded reports whether text is a long number that a spreadsheet has rounded.
func Rounded(text string) bool { return strings.Contains(text, "E+") && scientific.MatchString(text) }
