package codes

import (
	"encoding/hex"
	"testing"

	"duan/internal/link"
	"duan/internal/store"
)

func goldenSecret() (secret Secret) {
	for i := range secret {
		secret[i] = byte(i)
	}
	return secret
}

func TestDerivedKeysNeverChange(t *testing.T) {
	const want = "5be35ae537dd72196fcb76c2d64f76462d1dd1c1f24fdf76c02a1691c04f7e79"
	if got := goldenSecret().Derive("scramble"); hex.EncodeToString(got[:]) != want {
		t.Errorf("got %x, want %s", got, want)
	}
}

// These bytes are in people's stores. If this fails, mend the code, not the test.
func TestStoredIDsNeverChange(t *testing.T) {
	keys := NewKeys(goldenSecret())
	for _, c := range []struct {
		domain, code string
		want         store.ID
	}{
		{"", "0000", "\x01\x29\x25\x09\x29"},
		{"", "2TXa9Zq", "\x01\x0f\x0f\x25\x05\x12\x35\x39"},
		{"", "promo", "\x01\x22\x08\x2b\x31\x20"},
		{"", "ZZZZZZZZZZZZZZZZ", "\x01\x30\x0f\x1b\x14\x28\x09\x13\x17\x3d\x15\x3c\x11\x2b\x21\x17\x16"},
		{"s.example", "2TXa9Zq", "s.example\x01\x0f\x0f\x25\x05\x12\x35\x39"},
		{"", "abc", "\x02abc"},
		{"", "0123456789abcdefg", "\x020123456789abcdefg"},
		{"", "spring-sale", "\x02spring-sale"},
		{"s.example", "短链", "s.example\x02短链"},
	} {
		got := keys.ID(link.Ref{Domain: c.domain, Code: c.code})
		if got != c.want || got.Domain() != c.domain {
			t.Errorf("%s/%s: got %q, want %q", c.domain, c.code, got, c.want)
		}
	}
}

func TestIDsOfScrambledCodesSortInCounterOrder(t *testing.T) {
	keys, scrambler := NewKeys(goldenSecret()), goldenSecret().Scrambler(62)
	var previous store.ID
	for n := range uint64(10_000) {
		text := make([]byte, 7)
		scrambler.spell(text, n)
		scrambler.Encrypt(text)
		for i, digit := range text {
			text[i] = Base62[digit]
		}
		id := keys.ID(link.Ref{Code: string(text)})
		if id <= previous {
			t.Fatalf("number %d has the id %q, not above %q", n, id, previous)
		}
		previous = id
	}
}

func BenchmarkID(b *testing.B) {
	keys := NewKeys(goldenSecret())
	b.ReportAllocs()
	for b.Loop() {
		keys.ID(link.Ref{Code: "2TXa9Zq"})
	}
}
