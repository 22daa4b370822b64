package api

import (
	"bytes"
	"io"
	"net/http"

	"duan/internal/link"
)

// maxValues is above what a full batch holds with every field and tag set.
const maxValues = 50 * link.MaxBatch

// weigh reads a batch, and refuses one with too many JSON values before they are
// decoded: the three bytes of "{}," become hundreds, so a limit on bytes alone
// lets one request take gigabytes.
func weigh(r *http.Request) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r.Body, maxBatch+1))
	switch {
	case err != nil:
		return nil, errBodyCutShort.New()
	case len(data) > maxBatch || commas(data) > maxValues:
		return nil, errBatchTooHeavy.New(link.MaxBatch, maxBatch>>20)
	}
	return data, nil
}

// withBody returns a copy of r with its body unread. r keeps its own, by which
// net/http decides whether to reuse the connection.
func withBody(r *http.Request, data []byte) *http.Request {
	again := *r
	again.Body = io.NopCloser(bytes.NewReader(data))
	return &again
}

// commas counts those that are outside JSON strings.
func commas(data []byte) (n int) {
	quoted := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			n++
		}
	}
	return n
}
