package sheet

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"duan/internal/lib/csvsafe"
	"duan/internal/lib/fault"
)

// textTable is a CSV or TSV file, or a plain list.
type textTable struct {
	file    File
	charset *charset
	mark    string
	// hint is a first line such as "sep=;", which Excel reads and does not show.
	hint      string
	separator byte
	// width is the most cells in any row read so far, and widestRow its number.
	width, widestRow int
	// padding is how many cells the rows that are not empty lack to be that wide.
	// A whole reading of Rows sets it.
	padding int64
}

var hintLine = regexp.MustCompile(`^"?(?i:sep)=([,;\t|])"?(\r\n|\n|\r)`)

func openText(f File, o Options) (_ Table, err error) {
	t := &textTable{file: f}
	if t.charset, t.mark, err = detect(f, o.Encoding); err != nil {
		return nil, err
	}
	head, _ := bufio.NewReader(t.body()).Peek(16)
	if hint := hintLine.FindStringSubmatch(string(head)); hint != nil {
		t.hint, o.Separator = hint[0], cmp.Or(o.Separator, hint[1])
	}
	if o.Separator != "" {
		t.separator, err = readSeparator(o.Separator)
	} else {
		t.separator, err = t.findSeparator(o.PreferCells)
	}
	return t, err
}

// body returns the file after its mark and hint, in an encoding that extends ASCII.
func (t *textTable) body() io.Reader {
	var r io.Reader = io.NewSectionReader(t.file, int64(len(t.mark)), t.file.Size-int64(len(t.mark)))
	if t.charset.wide {
		r = t.charset.NewDecoder().Reader(r)
	}
	_, _ = io.CopyN(io.Discard, r, int64(len(t.hint)))
	return r
}

func (t *textTable) split() iter.Seq2[*Row, error] {
	return splitter{t.separator, t.charset.paired}.rows(t.body())
}

func (t *textTable) Rows() iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		decoder := t.charset.NewDecoder()
		var rows, cells int64
		for row, err := range t.split() {
			for i := 0; err == nil && i < len(row.Cells); i++ {
				text := row.Cells[i].Text
				if !t.charset.wide && t.charset != utf8Set {
					if text, err = decoder.String(text); err != nil || strings.ContainsRune(text, utf8.RuneError) {
						err = errRowBadlyEncoded.New(row.Number, t.charset.name)
					}
				}
				row.Cells[i].Text = trim(text)
			}
			if err == nil && len(row.Cells) > t.width {
				t.width, t.widestRow = len(row.Cells), row.Number
			}
			if err == nil && row.Width() > 0 {
				rows++
				cells += int64(len(row.Cells))
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
		t.padding = rows*int64(t.width) - cells
	}
}

// CheckRoom refuses a table to which so many columns cannot be appended. It must
// follow a whole reading of Rows.
func CheckRoom(t Table, columns int) error {
	switch t := t.(type) {
	case *workbook:
		if t.width+columns > maxColumns {
			return errNoRoomForColumn.New()
		}
	case *textTable:
		if t.padding > maxPaddingFactor*t.file.Size+freePadding {
			return errRowFarWider.New(t.widestRow, t.width)
		}
	}
	return nil
}

// Extend must follow a whole reading of Rows, which finds the widest.
func (t *textTable) Extend(w io.Writer, additions Additions, more func(row int) ([]string, error)) error {
	if _, err := io.WriteString(w, t.mark); err != nil {
		return err
	}
	whole, added := encoding.Nop, t.charset.Encoding
	if t.charset.wide {
		whole, added = added, whole
	}
	encoder, encoded := encoding.ReplaceUnsupported(added.NewEncoder()), transform.NewWriter(w, whole.NewEncoder())
	out := bufio.NewWriterSize(encoded, 64<<10)
	_, _ = out.WriteString(t.hint) // Flush returns any error of these writes
	places := additions.places(t.width)
	for row, err := range t.split() {
		var cells []string
		if err == nil {
			cells, err = more(row.Number)
		}
		if errors.Is(err, ErrLeaveOut) {
			continue
		}
		if err != nil {
			return err
		}
		line := row.raw
		if len(cells) > 0 {
			if line, err = t.extended(row, places, cells, encoder); err != nil {
				return err
			}
		}
		_, _ = out.WriteString(line)
		_, _ = out.WriteString(row.end)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return encoded.Close()
}

// extended returns a row with cells put in the given places. A file of one column
// gets a comma if it is named .csv, and else a tab.
func (t *textTable) extended(row *Row, places []int, cells []string, encoder *encoding.Encoder) (string, error) {
	separator := t.separator
	if separator == 0 {
		separator = '\t'
		if t.namedCSV() {
			separator = ','
		}
	}
	written := t.asWritten(row, separator)
	for i, cell := range cells {
		text := quote(csvsafe.Cell(cell), separator)
		if t.charset != utf8Set {
			var err error
			if text, err = encoder.String(text); err != nil {
				return "", err
			}
		}
		for len(written) < max(t.width, places[i]+1) {
			written = append(written, "")
		}
		written[places[i]] = text
	}
	return strings.Join(written, string([]byte{separator})), nil
}

// asWritten returns a row's cells with their quotes and spaces.
func (t *textTable) asWritten(row *Row, separator byte) []string {
	if t.separator == 0 && row.Cells[0].Text == row.raw {
		return []string{quote(row.raw, separator)}
	}
	// The row has been split once already, so this cannot fail.
	spans, _, _, _ := splitter{t.separator, t.charset.paired}.next(nil, []byte(row.raw), true)
	written := make([]string, 0, t.width+2)
	start := 0
	for _, cell := range spans {
		written = append(written, row.raw[start:cell.end])
		start = cell.end + 1
	}
	return written
}

func (t *textTable) CanHold(text string) bool {
	_, err := t.charset.NewEncoder().String(text)
	return err == nil
}

func (t *textTable) Describe() fault.Note {
	if t.separator == 0 {
		return formatList.New(t.charset.name)
	}
	return formatText.New(t.charset.name, strings.Trim(strconv.QuoteRune(rune(t.separator)), "'"))
}

func (*textTable) Loose() bool { return true }

func (*textTable) Close() error { return nil }
