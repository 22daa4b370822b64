package banlist

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"duan/internal/link"
)

func TestTheShortenedPrefixOfAURLCoversIt(t *testing.T) {
	pieces := []string{"/", "/..", "/.", ".", "%2e", "%", "%34", "%25", "%2f", "?", "#", `\`, `"`, "'", "中", " ", "a", strings.Repeat("b", 120)}
	starts := []string{"https://example.com/", "http://0xC0.0.2.1:81/", "http://[2001:db8::1]/", "mailto:a"}
	random, schemes := rand.New(rand.NewPCG(1, 2)), link.Schemes{"http", "https", "mailto"}
	bans := newBanSet()
	for range 3000 {
		input := starts[random.IntN(len(starts))]
		for range random.IntN(120) {
			input += pieces[random.IntN(len(pieces))]
		}
		if random.IntN(2) == 0 {
			input = strings.ReplaceAll(input, "#", "")
		}
		clean, err := link.CleanURL(input, schemes)
		if err != nil {
			t.Fatal(err)
		}
		target, err := PrefixTarget(ShortenPrefix(clean), schemes)
		if err != nil {
			t.Fatalf("%s: %v", clean, err)
		}
		if bans.put(target, true); bans.matchURL(clean) != ByPrefix {
			t.Fatalf("%s is not covered by %s", clean, target)
		}
		bans.put(target, false)
	}
}

// BenchmarkCachedVerdict is what bans cost a cached redirect, and its first visit after
// they change.
func BenchmarkCachedVerdict(b *testing.B) {
	l := &link.Link{LongURL: "https://www.shop.example/a/long/path"}
	for _, count := range []int{0, 500_000} {
		bans := NewBans(nil)
		for i := range count {
			bans.set.put(newTarget(ByHost, fmt.Sprintf("host%d.example", i)), true)
		}
		var memo atomic.Uint64
		b.Run(fmt.Sprint("usual/bans=", count), func(b *testing.B) {
			for b.Loop() {
				bans.CachedVerdict(l, &memo)
			}
		})
		b.Run(fmt.Sprint("first/bans=", count), func(b *testing.B) {
			for b.Loop() {
				bans.CachedVerdict(l, new(atomic.Uint64))
			}
		})
	}
}

func TestABannedHostIsFoundInAnAppsLink(t *testing.T) {
	bans := newBanSet()
	bans.put(newTarget(ByHost, "bad.example"), true)
	for _, url := range []string{"browser://Bad.Example/a", "browser://me:pw@bad.example", `browser://bad.example\@a`} {
		if bans.matchURL(url) != ByHost {
			t.Errorf("%s is not covered", url)
		}
	}
}
