package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"
)

// splitter splits text into rows and cells. Unlike encoding/csv it keeps each
// row as it was written, ends lines at a lone carriage return too, and works on
// text that has not been decoded.
type splitter struct {
	// separator is 0 for a file of one column.
	separator byte
	paired    bool
}

var (
	errOpenQuote = errors.New("open quote")
	errWideRow   = errors.New("wide row")
)

// span is where a cell is in its row. Within quotes, a quote is written twice.
type span struct {
	start, stop int
	quoted      bool
	// end is where the separator or line ending after the cell is.
	end int
}

// next appends the cells of the row that data starts with, and returns where its
// line ending starts and where that ends. It returns 0 if it needs more data.
func (s splitter) next(cells []span, data []byte, atEOF bool) (_ []span, end, advance int, err error) {
	for at := 0; ; at++ {
		start := at
		for start < len(data) && data[start] == ' ' && s.separator != ' ' {
			start++
		}
		quoted := start < len(data) && data[start] == '"'
		if quoted {
			if at = s.quoted(data, start+1); at < 0 && atEOF {
				return nil, 0, 0, errOpenQuote
			} else if at < 0 {
				return nil, 0, 0, nil
			}
		}
		stop := s.plain(data, at)
		cell := span{start: at, stop: stop, end: stop}
		if quoted && len(bytes.TrimSpace(data[at:stop])) > 0 {
			// Text goes on after the quote, as in `"Big" sale`, so it was no quoting.
			// Across lines, it is likelier that a quote was left open.
			if bytes.ContainsAny(data[start:at], "\r\n") {
				return nil, 0, 0, errOpenQuote
			}
			cell.start = start
		} else if quoted {
			cell = span{start + 1, at - 1, true, stop}
		}
		if len(cells) == maxColumns {
			return nil, 0, 0, errWideRow
		}
		cells, at = append(cells, cell), stop
		switch {
		case at+1 >= len(data) && !atEOF:
			return nil, 0, 0, nil
		case at == len(data):
			return cells, at, at, nil
		case bytes.HasPrefix(data[at:], []byte("\r\n")):
			return cells, at, at + 2, nil
		case data[at] == '\r' || data[at] == '\n':
			return cells, at, at + 1, nil
		}
	}
}

// quoted returns the place after the closing quote, or -1.
func (splitter) quoted(data []byte, at int) int {
	for {
		quote := bytes.IndexByte(data[at:], '"')
		if quote < 0 {
			return -1
		}
		if at += quote + 1; at == len(data) || data[at] != '"' {
			return at
		}
		at++
	}
}

// plain returns where a cell that is not quoted ends.
func (s splitter) plain(data []byte, at int) int {
	for ; at < len(data); at++ {
		switch b := data[at]; {
		case b == '\n' || b == '\r' || b == s.separator && b != 0:
			return at
		case s.paired && b > 0x80 && at+1 < len(data) && data[at+1] >= '@':
			at++ // the second byte of a character can look like a separator
		}
	}
	return at
}

// rows reads rows whose cells are not yet decoded or trimmed.
func (s splitter) rows(r io.Reader) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		var row *Row
		var spare []span
		number := 0
		scanner := bufio.NewScanner(r)
		scanner.Buffer(make([]byte, 64<<10), maxRow)
		scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			cells, end, advance, err := s.next(spare[:0], data, atEOF)
			if advance == 0 {
				return 0, nil, err
			}
			number, spare = number+1, cells
			whole := string(data[:advance])
			row = &Row{Number: number, Cells: make([]Cell, len(cells)), raw: whole[:end], end: whole[end:]}
			for i, c := range cells {
				if row.Cells[i].Text = whole[c.start:c.stop]; c.quoted {
					row.Cells[i].Text = strings.ReplaceAll(row.Cells[i].Text, `""`, `"`)
				}
			}
			return advance, data[:advance], nil
		})
		for scanner.Scan() {
			if !yield(row, nil) {
				return
			}
		}
		switch err := scanner.Err(); {
		case errors.Is(err, errOpenQuote):
			yield(nil, errQuoteNeverClosed.New(number+1))
		case errors.Is(err, errWideRow):
			yield(nil, errTooManyColumns.New(number+1, maxColumns))
		case errors.Is(err, bufio.ErrTooLong):
			yield(nil, errRowNeverEnds.New(number+1))
		case err != nil:
			yield(nil, err)
		}
	}
}

// quote returns text as a cell among separators.
func quote(text string, separator byte) string {
	if strings.IndexByte(text, separator) < 0 && !strings.ContainsAny(text, "\"\r\n") {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
