package codes

import (
	"encoding/hex"
	"testing"
)

func TestHashesMatchPublishedVectors(t *testing.T) {
	vectors := map[Hash]string{
		"murmur3":    "e34bbc7bbc071b6c7a433ca9c49a9347",
		"murmur3-32": "2e4ff723",
		"crc32":      "414fa339",
		"md5":        "9e107d9d372bb6826bd81d3542a419d6",
		"sha1":       "2fd4e1c67a2d28fced849ee1bb76e7391b93eb12",
		"sha256":     "d7a8fbb307d7809469ca9abcb0082e4f8d5651e46d3cdb762d02d0bf37c9e592",
	}
	for name, newHash := range hashes {
		sum := newHash()
		sum.Write([]byte("The quick brown fox jumps over the lazy dog"))
		if got := hex.EncodeToString(sum.Sum(nil)); got != vectors[name] {
			t.Errorf("%s gave %s, want %s", name, got, vectors[name])
		}
	}
}

func TestHashedCodeFollowsTheRequestAndTheSecretUntilItIsSalted(t *testing.T) {
	for name := range hashes {
		o := defaults(KindHash)
		o.Hash = name
		here, sibling, stranger := startWith(t, o, Parts{Secret: Secret{1}}), startWith(t, o, Parts{Secret: Secret{1}}), startWith(t, o, Parts{Secret: Secret{2}})
		want := Want{Request: []byte("a request")}
		code := here.code(want)
		if other := sibling.code(want); other != code || len(code) != 7 {
			t.Errorf("%s: two nodes of one store made %s and %s, want one code of 7 characters", name, code, other)
		}
		clashed := Want{Request: want.Request, Clashes: 1, Taken: code}
		wantDistinct(t, []string{
			code, stranger.code(want), here.code(Want{Request: []byte("another")}),
			here.code(clashed), here.code(clashed), here.code(Want{}), here.code(Want{}),
		})
	}
}

func TestHashIsCutToItsLastDigits(t *testing.T) {
	// 0x069f6bc7 is 111111111.
	for length, want := range map[int]string{3: "d4H", 5: "7wd4H", 7: "007wd4H"} {
		if got := (shape{alphabet: Base62}).spell(lowDigits([]byte{0x06, 0x9f, 0x6b, 0xc7}, 62, length)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
