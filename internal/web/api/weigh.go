package api

import (
	"bytes"
	"io"
	"net/http"

	"duan/internal/link"
)

// These bound what a batch takes once it is decoded, and are above what a valid one can hold.
const (
	// maxRows leaves a batch that is only somewhat too long to the service, which says how long.
	maxRows = 50 * link.MaxBatch
	// maxItems is for the lists in rows, of which rules take the most memory.
	maxItems = (link.MaxRules + link.MaxTags) * link.MaxBatch
	// valueBytes is the least text of any other value, such as "CN" and its comma.
	valueBytes = 5
)

// weigh reads a batch, and refuses one with too many JSON values before they are
// decoded: the three bytes of "{}," become hundreds, so a limit on bytes alone
// lets one request take gigabytes.
func weigh(r *http.Request) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r.Body, maxBatch+1))
	switch {
	case err != nil:
		return nil, errBodyCutShort.New()
	case len(data) > maxBatch || tooHeavy(data):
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

// tooHeavy counts the commas outside JSON strings, by what they separate in {"links":[{"rules":[...]}]}.
func tooHeavy(data []byte) bool {
	const rowDepth, itemDepth = 2, 4
	var depth, rows, items, others int
	var quoted, inList bool
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
			if depth == itemDepth {
				inList = c == '['
			}
		case c == '}' || c == ']':
			depth--
		case c != ',':
		case depth <= rowDepth:
			rows++
		case depth == itemDepth && inList:
			items++
		default:
			others++
		}
	}
	return rows > maxRows || items > maxItems || others > maxRows+len(data)/valueBytes
}
