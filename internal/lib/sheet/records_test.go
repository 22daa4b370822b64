package sheet

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func fileOf(text string) File {
	return File{ReaderAt: strings.NewReader(text), Name: "in.csv", Size: int64(len(text))}
}

// splitAll returns the cells of the rows that are not blank, and all the rows as written.
func splitAll(s splitter, r io.Reader) (rows [][]string, whole string, _ error) {
	for row, err := range s.rows(r) {
		if err != nil {
			return nil, "", err
		}
		var cells []string
		for _, c := range row.Cells {
			cells = append(cells, c.Text)
		}
		if whole += row.raw + row.end; row.raw != "" {
			rows = append(rows, cells)
		}
	}
	return rows, whole, nil
}

func TestAnOpenQuoteIsRefusedAndSwallowsNoRows(t *testing.T) {
	for _, text := range []string{"a\n\"b\nc\n", "a\n\"b\nc,\"d\"\n"} {
		if rows, _, err := splitAll(splitter{separator: ','}, strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), "row 2 opens a quote") {
			t.Errorf("%q gave %q, %v", text, rows, err)
		}
	}
}

func FuzzSplitter(f *testing.F) {
	f.Add("a,\"b,\"\"c\"\"\nd\",\n\n\"\",e", false)
	f.Add("\"Big\" sale, \"x\" \r\n\xb7|\r", true)
	f.Fuzz(func(t *testing.T, text string, paired bool) {
		s := splitter{',', paired}
		rows, whole, err := splitAll(s, strings.NewReader(text))
		if err == nil && whole != text {
			t.Errorf("%q was put together again as %q", text, whole)
		}
		if slow, _, _ := splitAll(s, iotest.OneByteReader(strings.NewReader(text))); !slices.EqualFunc(rows, slow, slices.Equal) {
			t.Errorf("%q gave %q at once, and %q a byte at a time", text, rows, slow)
		}
		strict := csv.NewReader(strings.NewReader(text))
		strict.FieldsPerRecord = -1
		if want, err := strict.ReadAll(); err == nil && !strings.Contains(text, "\r") && !slices.EqualFunc(rows, want, slices.Equal) {
			t.Errorf("%q gave %q, and encoding/csv %q", text, rows, want)
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add("Title\n\nurl;n\r\nhttps://example.com/a,b;1\r\n")
	f.Add("\xff\xfes\x00e\x00p\x00=\x00|\x00\n\x00a\x00")
	f.Add("\xc1\xb4\xbd\xd3\nexample.com\n")
	f.Fuzz(func(t *testing.T, text string) {
		table, err := Open(fileOf(text), Options{})
		if err != nil {
			return
		}
		for _, err := range table.Rows() {
			if err != nil {
				return
			}
		}
		var out strings.Builder
		err = table.Extend(&out, Additions{}, func(int) ([]string, error) { return nil, nil })
		// Half a character of UTF-16 is replaced.
		if err != nil || out.String() != text && !table.(*textTable).charset.wide {
			t.Errorf("%q was copied as %q, %v", text, &out, err)
		}
	})
}
