package sheet

import (
	"bufio"
	"io"
	"os"
)

// scratchFile is a temporary file that is written once, and then read many times.
type scratchFile struct {
	*bufio.Writer
	file *os.File
}

const scratchBuffer = 64 << 10

func newScratchFile(folder string) (*scratchFile, error) {
	file, err := os.CreateTemp(folder, "duan-sheet-*")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	_ = os.Remove(file.Name())
	return &scratchFile{Writer: bufio.NewWriterSize(file, scratchBuffer), file: file}, nil
}

func (s *scratchFile) reader() *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(s.file, 0, 1<<62), scratchBuffer)
}

// close does nothing if s is nil.
func (s *scratchFile) close() {
	if s != nil {
		s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
