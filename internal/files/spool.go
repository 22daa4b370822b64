package files

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
)

// Spool keeps rows' new cells in a temporary file. They cannot go straight to
// the output, whose header depends on whether any row fails.
type Spool struct {
	file   *os.File
	buffer *bufio.Writer
	reader *bufio.Reader
	// scratch is one row: its number and length, in four bytes each, and then its
	// cells with a NUL between.
	scratch []byte
	// next is the first row that has been read back and not taken.
	next spooled
}

type spooled struct {
	row   int
	cells []string
}

// NewSpool makes its file in folder. It must be closed.
func NewSpool(folder string) (*Spool, error) {
	file, err := os.CreateTemp(folder, "duan-bulk-*")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	_ = os.Remove(file.Name())
	return &Spool{file: file, buffer: bufio.NewWriterSize(file, 64<<10), scratch: make([]byte, 0, 256)}, nil
}

// Add keeps a row's cells. Rows are added in order.
func (s *Spool) Add(row int, cells []string) error {
	s.scratch = binary.LittleEndian.AppendUint64(s.scratch[:0], uint64(row))
	for i, cell := range cells {
		if i > 0 {
			s.scratch = append(s.scratch, 0)
		}
		s.scratch = append(s.scratch, strings.ReplaceAll(cell, "\x00", "")...)
	}
	binary.LittleEndian.PutUint32(s.scratch[4:], uint32(len(s.scratch)-8))
	_, err := s.buffer.Write(s.scratch)
	return err
}

func (s *Spool) read() error {
	head := s.scratch[:8]
	if _, err := io.ReadFull(s.reader, head); err != nil {
		return err
	}
	row, size := int(binary.LittleEndian.Uint32(head)), int(binary.LittleEndian.Uint32(head[4:]))
	s.scratch = slices.Grow(s.scratch[:0], size)[:size]
	_, err := io.ReadFull(s.reader, s.scratch)
	s.next = spooled{row, strings.Split(string(s.scratch), "\x00")}
	return err
}

// Take returns a row's cells, or none. Rows are taken in order, after the last add.
func (s *Spool) Take(row int) ([]string, error) {
	if s.reader == nil {
		if err := s.buffer.Flush(); err != nil {
			return nil, err
		}
		s.reader = bufio.NewReaderSize(io.NewSectionReader(s.file, 0, 1<<62), 64<<10)
	}
	for s.next.row < row {
		if err := s.read(); errors.Is(err, io.EOF) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	if s.next.row > row {
		return nil, nil
	}
	return s.next.cells, nil
}

// Close removes the file.
func (s *Spool) Close() {
	s.file.Close()
	_ = os.Remove(s.file.Name())
}
