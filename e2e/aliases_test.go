package e2e

import (
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

// Half of these are likely to be accepted anywhere. The rest are the edges of
// the rules, or mean something in a URL.
var aliasPieces = []string{
	"a", "B", "z", "Q", "0", "7", "docs", "Sale", "-", "_", "~", ".", "/", "/", "短", "链接", "é", "e\u0301", "É", "ß", "ẞ",
	"İ", "ı", "Σ", "ς", "\u212A", "я", "नमस्ते", "한", "\u1112\u1161", "مرحبا", "٣", "😀", "👩\u200D💻", "❤\uFE0F", "1\uFE0F\u20E3", "🇨🇳",
	"‼", "〰", "api", "v1", "links", "batch", "stats", "qr", "robots.txt", "favicon.ico", ".well-known", "..", "%2F", "+", "?", "#",
	" ", "。", ")", "\\", "\u200B",
}

func randomAlias(random *rand.Rand) string {
	var alias strings.Builder
	for range 1 + random.IntN(5) {
		if random.IntN(12) == 0 {
			alias.WriteRune(random.Int32N(0x1FB00))
		} else {
			alias.WriteString(aliasPieces[random.IntN(len(aliasPieces))])
		}
	}
	return alias.String()
}

func TestEveryAcceptedAliasCanBeVisited(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	random := rand.New(rand.NewPCG(2026, 1))
	aliases := append([]string{strings.Repeat("短", 85), "a/stats", "a/qr", "-a", "apix", "robots.txt/a"}, aliasPieces...)
	for len(aliases) < 3000 {
		aliases = append(aliases, randomAlias(random))
	}
	var links []link
	typed := map[string]string{}
	for i, alias := range aliases {
		l, _, err := s.tryCreate(newLink{LongURL: example(i), Alias: alias})
		if err == nil {
			links, typed[l.Code] = append(links, l), alias
		} else if !isProblem(err, http.StatusUnprocessableEntity, "invalid-alias") && !isProblem(err, http.StatusConflict, "alias-taken") {
			t.Fatalf("the alias %+q gave %v", alias, err)
		}
	}
	if len(links) < len(aliases)/4 {
		t.Fatalf("only %d of %d aliases were accepted", len(links), len(aliases))
	}

	// The restart makes the visits come from the store.
	s.restart()
	for _, l := range links {
		short, err := url.Parse(l.ShortURL)
		must(t, err)
		// Resolving drops dot segments, as a browser does.
		s.wantRedirect(short.ResolveReference(short).EscapedPath()[1:], l.LongURL)
		s.wantRedirect(escape(typed[l.Code]), l.LongURL)
		if got := s.get(l.Code); got.LongURL != l.LongURL {
			t.Errorf("the API gives %+v for the alias %+q", got, l.Code)
		}
	}
}

func TestBadAliasesAreRefusedNotAltered(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for _, alias := range []string{
		"api/x", "-/x", ".well-known/x", "robots.txt", "favicon.ico", "a/../b", "a//b", "/a", "a/", "a.", "a b", "a+", "a?b",
		strings.Repeat("a", 256),
	} {
		s.wantRefused(newLink{LongURL: example(1), Alias: alias}, http.StatusUnprocessableEntity, "invalid-alias")
	}
	if links := s.list(""); len(links) > 0 {
		t.Errorf("links were made: %q", codes(links))
	}
}

func TestAliasIsTakenInEveryCaseAndByGeneratedCodes(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	first := newLink{LongURL: example(1), Alias: "Café"}
	named, generated := s.create(first), s.create(newLink{LongURL: example(2)})
	for _, alias := range []string{"Café", "CAFÉ", "cafe\u0301", generated.Code} {
		s.wantRefused(newLink{LongURL: example(3), Alias: alias}, http.StatusConflict, "alias-taken")
	}
	s.wantReused(first, named)
	s.wantRedirect(escape(named.Code), named.LongURL)
	s.wantRedirect(generated.Code, generated.LongURL)
}
