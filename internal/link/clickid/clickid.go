// Package clickid makes and reads the ids that links pass on to a shop. An id is the click itself,
// sealed, so nothing is stored at the visit.
package clickid

import (
	"encoding/binary"
	"strings"

	"duan/internal/lib/seal"
	"duan/internal/link"
)

// Click is what an id says.
type Click struct {
	Link link.Ref
	Rule string
	// Second is the time, in seconds since 1970.
	Second int64
	// ByPerson is false for a visit that was not counted as a click, such as a scanner's.
	ByPerson bool
}

// Sealer is safe for concurrent use.
type Sealer struct {
	sealer seal.Sealer
}

// New returns the sealer of a key, which all nodes share.
func New(key [32]byte) (Sealer, error) {
	sealer, err := seal.New(key)
	return Sealer{sealer}, err
}

// An id holds the second and ByPerson in one varint, and then the domain, the code and the rule.
// separator is a control character, which none of those has.
const separator = "\x1f"

// Seal returns a click's id.
func (s Sealer) Seal(c Click) string {
	head := uint64(c.Second) << 1
	if c.ByPerson {
		head |= 1
	}
	plain := binary.AppendUvarint(make([]byte, 0, 64), head)
	plain = append(plain, c.Link.Domain+separator+c.Link.Code+separator+c.Rule...)
	return s.sealer.Seal(plain, nil)
}

// Open returns the click that an id stands for, if it is one of this store's.
func (s Sealer) Open(id string) (_ Click, ok bool) {
	plain, err := s.sealer.Open(id, nil)
	if err != nil {
		return Click{}, false
	}
	head, length := binary.Uvarint(plain)
	domain, rest, _ := strings.Cut(string(plain[length:]), separator)
	code, rule, _ := strings.Cut(rest, separator)
	return Click{Link: link.Ref{Domain: domain, Code: code}, Rule: rule, Second: int64(head >> 1), ByPerson: head&1 == 1}, true
}
