package links

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"duan/internal/link"
	"duan/internal/store"
)

// digester hashes what links are found by. What it hashes, and in which order,
// is part of the stored format. The salt keeps clashes from being planned.
type digester struct {
	salt [32]byte
}

func (d *digester) start(buffer []byte, purpose byte) []byte {
	return append(append(buffer, d.salt[:]...), purpose)
}

// half returns 8 bytes of the hash of data, and never 0.
func half(data []byte) int64 {
	sum := sha256.Sum256(data)
	return int64(binary.BigEndian.Uint64(sum[:]) | 1)
}

func (d *digester) destination(longURL string) int64 {
	return half(append(d.start(make([]byte, 0, 320), 'd'), longURL...))
}

// digest covers every field that must match for a link to be reused.
func (d *digester) digest(l *link.Link) store.Digest {
	var alias string
	var forward, expires int64
	if l.Alias {
		alias = l.Code
	}
	if l.ForwardQuery {
		forward = 1
	}
	if !l.ExpiresAt.IsZero() {
		expires = l.ExpiresAt.UnixMicro()
	}
	data := d.start(make([]byte, 0, 256), 'r')
	for _, n := range [...]int64{int64(l.Owner), int64(l.Redirect), forward, expires, int64(l.VisitRate.Count), int64(l.VisitRate.Per)} {
		data = binary.AppendVarint(data, n)
	}
	tags := slices.Clone(l.Tags)
	slices.Sort(tags)
	for _, text := range append([]string{l.Domain, alias, l.Channel, l.Title}, tags...) {
		data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
	}
	return store.Digest{Destination: d.destination(l.LongURL), Request: half(data)}
}

func (d *digester) token(owner link.Owner, key string) store.Token {
	sum := sha256.Sum256(append(binary.AppendVarint(d.start(nil, 't'), int64(owner)), key...))
	return store.Token(sum[:16])
}
