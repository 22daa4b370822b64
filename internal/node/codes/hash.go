package codes

import (
	"context"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"hash"
	"hash/crc32"

	"github.com/twmb/murmur3"
)

// Hash is a value of --hash.
type Hash string

var hashes = map[Hash]func() hash.Hash{
	"murmur3":    func() hash.Hash { return murmur3.New128() },
	"murmur3-32": func() hash.Hash { return murmur3.New32() },
	"crc32":      func() hash.Hash { return crc32.NewIEEE() },
	"md5":        md5.New,
	"sha1":       sha1.New,
	"sha256":     sha256.New,
}

// hashed makes a code from the request, so that the same request gets the same
// code on every node with no coordination.
type hashed struct {
	*growing
	newHash func() hash.Hash
	// salt keeps a code from showing what someone else has shortened.
	salt [32]byte
}

func (h *hashed) Next(_ context.Context, want Want) (string, error) {
	sum := h.newHash()
	sum.Write(h.salt[:])
	sum.Write(want.Request)
	if want.Clashes > 0 || len(want.Request) == 0 {
		sum.Write([]byte(rand.Text()))
	}
	return h.spell(lowDigits(sum.Sum(nil), len(h.alphabet), h.lengthFor(want))), nil
}
