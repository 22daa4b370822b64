package transfer

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"os"
)

// spool keeps rows' new cells in a temporary file. They cannot go straight to
// the output, whose header depends on whether any row fails.
type spool struct {
	file    *os.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
	decoder *gob.Decoder
	// next is the first row that has been read back and not taken.
	next spooled
}

type spooled struct {
	Row   int
	Cells []string
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "duan-bulk-*")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	_ = os.Remove(file.Name())
	buffer := bufio.NewWriterSize(file, 64<<10)
	return &spool{file: file, buffer: buffer, encoder: gob.NewEncoder(buffer)}, nil
}

func (s *spool) add(row int, cells []string) error { return s.encoder.Encode(spooled{row, cells}) }

// take returns a row's cells, or none. Rows are taken in order, after the last add.
func (s *spool) take(row int) ([]string, error) {
	if s.decoder == nil {
		if err := s.buffer.Flush(); err != nil {
			return nil, err
		}
		s.decoder = gob.NewDecoder(io.NewSectionReader(s.file, 0, 1<<62))
	}
	for s.next.Row < row {
		s.next = spooled{}
		if err := s.decoder.Decode(&s.next); errors.Is(err, io.EOF) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	if s.next.Row > row {
		return nil, nil
	}
	return s.next.Cells, nil
}

func (s *spool) close() {
	s.file.Close()
	_ = os.Remove(s.file.Name())
}
