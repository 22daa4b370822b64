package importer

import (
	"bufio"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strings"

	"duan/internal/files/layout"
	"duan/internal/lib/sheet"
)

// maxSQLValue bounds what is kept of one value. YOURLS's columns hold 64 KiB.
const maxSQLValue = 128 << 10

// maxSQLRow bounds all the values of one row, or the columns of one table.
const maxSQLRow = 2 << 20

// yourlsColumns is the order of YOURLS's table, for a dump that does not give it.
var yourlsColumns = []string{"keyword", "url", "title", "timestamp", "ip", "clicks"}

// token is a word or name, a string, or one mark of punctuation.
type token struct {
	text string
	// kind is 'w' for a word, '`' for a quoted name, '\'' for a string, '"' for
	// what can be either, the mark itself, or 0 at the end.
	kind byte
}

func (t token) is(word string) bool { return t.kind == 'w' && strings.EqualFold(t.text, word) }

// dump reads a MySQL dump as data. Nothing in it is ever run: it only looks for
// the rows of a table that has YOURLS's columns.
type dump struct {
	*source
	in  *bufio.Reader
	err error
	// table and columns are from the last CREATE TABLE.
	table   string
	columns []string
	row     int
}

func (d *dump) byte() (byte, bool) {
	b, err := d.in.ReadByte()
	if err != nil && !errors.Is(err, io.EOF) {
		d.err = err
	}
	return b, err == nil
}

func (d *dump) ahead(text string) bool {
	next, _ := d.in.Peek(len(text))
	return string(next) == text
}

func (d *dump) skipPast(end string) {
	for more := true; more && !d.ahead(end); {
		_, more = d.byte()
	}
	_, _ = d.in.Discard(len(end))
}

func isWordByte(b byte) bool {
	return b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '0' && b <= '9' || b == '_' || b == '$' || b == '-' || b >= 0x80
}

func (d *dump) next() token {
	for {
		switch b, more := d.byte(); {
		case !more:
			return token{}
		case b <= ' ':
		case b == '#' || b == '-' && d.ahead("-"):
			for more && b != '\n' && b != '\r' {
				b, more = d.byte()
			}
		case b == '/' && d.ahead("*"):
			d.skipPast("*/")
		case b == '\'' || b == '"' || b == '`':
			return d.quoted(b)
		case isWordByte(b):
			word := []byte{b}
			for b, more = d.byte(); more && isWordByte(b); b, more = d.byte() {
				if len(word) < 2*maxSQLValue {
					word = append(word, b)
				}
			}
			if more {
				_ = d.in.UnreadByte()
			}
			return token{string(word), 'w'}
		default:
			return token{kind: b}
		}
	}
}

var sqlEscapes = map[byte]string{'0': "\x00", 'b': "\b", 'n': "\n", 'r': "\r", 't': "\t", 'Z': "\x1a", '%': `\%`, '_': `\_`}

func (d *dump) quoted(quote byte) token {
	var text []byte
	for {
		b, more := d.byte()
		switch {
		case !more:
			d.fail("a quote is never closed")
			return token{}
		case b == quote && !d.ahead(string(quote)):
			return token{string(text), quote}
		case b == quote:
			_, _ = d.byte()
		case b == '\\' && quote != '`':
			if b, _ = d.byte(); sqlEscapes[b] != "" {
				text = append(text, sqlEscapes[b]...)[:min(len(text)+len(sqlEscapes[b]), maxSQLValue)]
				continue
			}
		}
		if len(text) < maxSQLValue {
			text = append(text, b)
		}
	}
}

func (d *dump) fail(why string) {
	if d.err == nil {
		d.err = errDumpDamaged.New(d.row, why)
	}
}

// name skips the words before a table's name, and returns it and what follows.
func (d *dump) name() (name string, after token) {
	for {
		after = d.next()
		switch {
		case after.is("values") || after.is("value"):
			return name, after
		case after.kind == 'w' || after.kind == '`' || after.kind == '"':
			name = after.text
		case after.kind != '.' && after.kind != '[' && after.kind != ']':
			return name, after
		}
	}
}

// list reads to the closing bracket, and returns the first and last token of
// each item: a column's name comes first, and a value after any _binary.
func (d *dump) list() (first, last []token) {
	bytes := 0
	for depth, fresh := 1, true; len(first) < 10_000 && bytes < maxSQLRow; {
		t := d.next()
		bytes += len(t.text)
		switch t.kind {
		case '[', ']': // these only surround a name
			continue
		case 0:
			d.fail("a bracket is never closed")
			return nil, nil
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return first, last
			}
		}
		if fresh {
			first, last = append(first, t), append(last, t)
		}
		if fresh = t.kind == ',' && depth == 1; !fresh {
			last[len(last)-1] = t
		}
	}
	d.fail("a row is too long")
	return nil, nil
}

func (d *dump) names() (names []string) {
	first, _ := d.list()
	for _, t := range first {
		if !slices.ContainsFunc([]string{"primary", "key", "unique", "index", "constraint", "fulltext"}, t.is) {
			names = append(names, strings.ToLower(t.text))
		}
	}
	return names
}

func (s *source) readDump(in *bufio.Reader, yield func(*sourceLink, error) bool) {
	d, found := &dump{source: s, in: in}, false
	for t := d.next(); t.kind != 0 && d.err == nil; t = d.next() {
		if t.is("create") {
			if name, after := d.name(); after.kind == '(' {
				d.table, d.columns = name, d.names()
				found = found || isYOURLS(d.columns)
			}
		} else if (t.is("insert") || t.is("replace")) && !d.insert(yield) {
			return
		}
	}
	if d.err == nil && !found && d.row == 0 {
		d.err = errDumpWithoutLinks.New()
	}
	if d.err != nil {
		yield(nil, d.err)
	}
}

func isYOURLS(columns []string) bool {
	return slices.Contains(columns, "keyword") && slices.Contains(columns, "url")
}

func (d *dump) insert(yield func(*sourceLink, error) bool) bool {
	table, after := d.name()
	var columns []string
	switch {
	case after.kind == '(':
		columns, after = d.names(), d.next()
	case table == d.table:
		columns = d.columns
	case strings.HasSuffix(table, "url"):
		columns = yourlsColumns
	}
	if !isYOURLS(columns) || !after.is("values") && !after.is("value") {
		return true
	}
	for more := true; more; {
		if d.next().kind != '(' {
			d.fail("a row is missing")
		}
		_, values := d.list()
		if d.err != nil {
			return true
		}
		if d.row++; !yield(d.sourceLink(columns, values), nil) {
			return false
		}
		end := d.next()
		if more = end.kind == ','; end.kind == 0 {
			d.fail("its last statement does not end")
		}
	}
	return true
}

func (d *dump) sourceLink(columns []string, values []token) *sourceLink {
	e := &sourceLink{row: d.row, cells: make(map[layout.Field]sheet.Cell)}
	if len(values) != len(columns) {
		e.err = errDumpRowWidth.New(len(values), len(columns))
		return e
	}
	for i, value := range values {
		if digits, isHex := strings.CutPrefix(value.text, "0x"); isHex && value.kind == 'w' {
			if decoded, err := hex.DecodeString(digits); err == nil {
				value.text = string(decoded)
			}
		}
		if !value.is("null") {
			d.set(e, d.meaningOf(columns[i]), sheet.Cell{Text: strings.TrimSpace(value.text)})
		}
	}
	return e
}
