package sheet

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"duan/internal/lib/csvsafe"
)

// textTable is a CSV or TSV file, or a plain list.
type textTable struct {
	file    File
	charset *charset
	mark    string
	// hint is a first line such as "sep=;", which Excel reads and does not show.
	hint      string
	separator byte
	// width is the most cells in any row read so far.
	width int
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
		t.separator, err = t.findSeparator()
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
		for row, err := range t.split() {
			for i := 0; err == nil && i < len(row.Cells); i++ {
				text := row.Cells[i].Text
				if !t.charset.wide && t.charset != utf8Set {
					if text, err = decoder.String(text); err != nil || strings.ContainsRune(text, utf8.RuneError) {
						err = errRowBadlyEncoded.New(row.Number, t.charset.name)
					}
				}
				row.Cells[i].Text, t.width = trim(text), max(t.width, len(row.Cells))
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// Extend must follow a whole reading of Rows, which finds the widest.
func (t *textTable) Extend(w io.Writer, more func(row int) ([]string, error)) error {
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
	for row, err := range t.split() {
		var cells []string
		if err == nil {
			cells, err = more(row.Number)
		}
		if err != nil {
			return err
		}
		line := row.raw
		if len(cells) > 0 {
			if line, err = t.extended(row, cells, encoder); err != nil {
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

// extended gives a file of one column a comma if it is named .csv, and else a tab.
func (t *textTable) extended(row *Row, cells []string, encoder *encoding.Encoder) (string, error) {
	line, separator := row.raw, t.separator
	if separator == 0 {
		if separator = '\t'; t.namedCSV() {
			separator = ','
		}
		if row.Cells[0].Text == row.raw {
			line = quote(line, separator)
		}
	}
	rest := strings.Repeat(string(separator), t.width-len(row.Cells))
	for _, cell := range cells {
		rest += string(separator) + quote(csvsafe.Cell(cell), separator)
	}
	if t.charset == utf8Set {
		return line + rest, nil
	}
	rest, err := encoder.String(rest)
	return line + rest, err
}

func (t *textTable) Describe() string {
	if t.separator == 0 {
		return "one column of " + t.charset.name + " text"
	}
	return fmt.Sprintf("%s text with %q between cells", t.charset.name, t.separator)
}

func (*textTable) Loose() bool { return true }

func (*textTable) Close() error { return nil }
