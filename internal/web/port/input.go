package port

import (
	"bytes"
	"sync"
)

// inputSize is the longest head that a Shortcut is offered.
const inputSize = 4 << 10

var inputs = sync.Pool{New: func() any { return new([inputSize]byte) }}

// input is the bytes that have been read from a connection and not yet used. It
// holds a buffer only while it needs one, so a silent connection has none.
type input struct {
	buffer     *[inputSize]byte
	start, end int
}

func (in *input) empty() bool { return in.start == in.end }

func (in *input) full() bool { return in.end-in.start == inputSize }

func (in *input) unused() []byte {
	if in.empty() {
		return nil
	}
	return in.buffer[in.start:in.end]
}

// room returns where to read to. The caller passes what it has read to add.
func (in *input) room() []byte {
	if in.buffer == nil {
		in.buffer = inputs.Get().(*[inputSize]byte)
	}
	in.end = copy(in.buffer[:], in.unused())
	in.start = 0
	return in.buffer[in.end:]
}

func (in *input) add(n int) { in.end += n }

func (in *input) use(n int) { in.start += n }

// release gives the buffer back, if all its bytes have been used.
func (in *input) release() {
	if in.empty() && in.buffer != nil {
		inputs.Put(in.buffer)
		*in = input{}
	}
}

// skipBlankLines drops the empty lines that may come before a request.
func (in *input) skipBlankLines() {
	for !in.empty() && (in.buffer[in.start] == '\r' || in.buffer[in.start] == '\n') {
		in.start++
	}
}

// head returns the first request's line and headers, or nil if they have not all come.
func (in *input) head() []byte {
	data := in.unused()
	if n, ended := new(headScanner).scan(data); ended {
		return data[:n]
	}
	return nil
}

// headScanner finds the blank line that ends a head, as net/http does: a line ends
// with LF, whether or not a CR comes before it. Its bytes may come in any pieces.
type headScanner struct {
	// line is the length of the unfinished line, and last is its last byte.
	line int
	last byte
}

// scan returns how many bytes of data belong to the head, and whether they end it.
func (s *headScanner) scan(data []byte) (n int, ended bool) {
	for n < len(data) {
		length := bytes.IndexByte(data[n:], '\n')
		if length < 0 {
			s.line += len(data) - n
			s.last = data[len(data)-1]
			return len(data), false
		}
		if length > 0 {
			s.line += length
			s.last = data[n+length-1]
		}
		n += length + 1
		blank := s.line == 0 || s.line == 1 && s.last == '\r'
		if blank {
			return n, true
		}
		s.line = 0
	}
	return n, false
}
