package sheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Extend copies every part of the workbook as it is, but for new cells in one.
func (w *workbook) Extend(out io.Writer, more func(row int) ([]string, error)) error {
	archive := zip.NewWriter(out)
	for _, part := range w.archive.File {
		var err error
		if strings.EqualFold(part.Name, w.part) {
			err = w.extendPart(archive, part, more)
		} else {
			err = archive.Copy(part)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func (w *workbook) extendPart(archive *zip.Writer, part *zip.File, more func(row int) ([]string, error)) error {
	in, err := part.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := archive.CreateHeader(&zip.FileHeader{Name: part.Name, Method: zip.Deflate, Modified: part.Modified})
	if err != nil {
		return err
	}
	s := &splicer{out: bufio.NewWriter(out), width: w.width, more: more}
	s.decoder = xml.NewDecoder(io.TeeReader(in, &s.unread))
	if err := s.run(); err != nil {
		return err
	}
	return s.out.Flush()
}

// splicer copies a sheet's XML token by token, as it was written.
type splicer struct {
	decoder *xml.Decoder
	// unread is the text that the decoder has taken in and not yet returned.
	unread bytes.Buffer
	out    *bufio.Writer
	width  int
	more   func(row int) ([]string, error)

	at     place
	inCell bool
	// waiting is the current row's new cells, until they are written. Cells of
	// the row that come before end are empty, and give way to them.
	waiting []string
	end     int
	// dropping is the depth within something that is being left out.
	dropping int
}

// A row's spans and the sheet's dimension say where cells end. Both are optional.
var spans = regexp.MustCompile(`\sspans="[^"]*"`)

func (s *splicer) run() error {
	for {
		start := s.decoder.InputOffset()
		token, err := s.decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(err)
		}
		text := s.unread.Next(int(s.decoder.InputOffset() - start))
		switch t := token.(type) {
		case xml.StartElement:
			if s.dropping > 0 {
				s.dropping++
			} else if text, err = s.enter(t, text); err != nil {
				return err
			}
		case xml.EndElement:
			if s.inCell = s.inCell && t.Name.Local != "c"; s.dropping > 0 {
				s.dropping, text = s.dropping-1, nil
			} else if t.Name.Local == "row" {
				s.insert(t.Name.Space)
			}
		}
		if s.dropping == 0 {
			_, _ = s.out.Write(text) // Flush returns any error
		}
	}
}

func (s *splicer) enter(e xml.StartElement, text []byte) (_ []byte, err error) {
	switch s.at.enter(e); e.Name.Local {
	case "dimension":
		s.dropping = 1
	case "row":
		if s.waiting, err = s.more(s.at.row); bytes.HasSuffix(text, []byte("/>")) {
			s.waiting = nil // the row has no cells, and no end tag to put them before
		}
		if s.end = s.width + len(s.waiting); s.end > excelize.MaxColumns {
			return nil, errNoRoomForColumn.New()
		}
		return spans.ReplaceAll(text, nil), err
	case "c":
		if s.inCell = true; s.at.column >= s.width {
			if s.insert(e.Name.Space); s.at.column < s.end {
				s.dropping = 1
			}
		}
	case "extLst":
		if !s.inCell {
			s.insert(e.Name.Space)
		}
	}
	return text, nil
}

// insert writes the new cells as inline text, which is never read as a formula.
func (s *splicer) insert(prefix string) {
	if prefix != "" {
		prefix += ":"
	}
	for i, text := range s.waiting {
		if text != "" {
			fmt.Fprintf(s.out, `<%[1]sc r="%[2]s%[3]d" t="inlineStr"><%[1]sis><%[1]st>`, prefix, ColumnName(s.width+i), s.at.row)
			_ = xml.EscapeText(s.out, []byte(text))
			fmt.Fprintf(s.out, `</%[1]st></%[1]sis></%[1]sc>`, prefix)
		}
	}
	s.waiting = nil
}
