package link

import (
	"flag"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"duan/internal/lib/fault"
)

// failer lets the fuzzer and the property tests share their checks.
type failer interface {
	Fatalf(format string, args ...any)
}

func checkDestination(t failer, input string) {
	clean, err := CleanURL(input, testSchemes)
	if err != nil {
		if !refusedFor(err, fault.InvalidURL, "longURL", "") {
			t.Fatalf("%q was refused with %#v", input, err)
		}
		return
	}
	if again, err := CleanURL(clean, testSchemes); again != clean {
		t.Fatalf("%q became %q and then %q, %v", input, clean, again, err)
	}
	forwarded := WithQuery(clean, input)
	if len(clean) > MaxURL || strings.ContainsFunc(forwarded, func(r rune) bool { return r <= ' ' || r > '~' }) {
		t.Fatalf("%q gave %q, which is unfit for a header", input, forwarded)
	}
	parts, after := SplitURL(clean), SplitURL(forwarded)
	if after.Host != parts.Host || strings.Count(forwarded, "#") != strings.Count(clean, "#") {
		t.Fatalf("forwarding a query turned %q into %q", clean, forwarded)
	}
	if parts.Host == "" {
		return
	}
	parsed, err := url.Parse(strings.TrimSuffix(clean, parts.Rest))
	if err != nil || parsed.Hostname() != strings.Trim(parts.Host, "[]") || parsed.Port() != parts.Port {
		t.Fatalf("%q splits into %+v, but net/url reads %v, %v", clean, parts, parsed, err)
	}
}

func checkAlias(t failer, input string) {
	alias, err := CleanAlias(input)
	if err != nil {
		if !refusedFor(err, fault.InvalidAlias, "alias", "") {
			t.Fatalf("%q was refused with %#v", input, err)
		}
		return
	}
	if again, err := CleanAlias(alias); again != alias {
		t.Fatalf("%q became %q and then %q, %v", input, alias, again, err)
	}
	// Resolving a reference removes dot segments, as a browser does.
	visited, err := (&url.URL{Scheme: "https", Host: "s.test"}).Parse("/" + EscapeCode(alias))
	if err != nil || visited.Path != "/"+alias || Reserved(alias) || TrimCode(alias+"。)/") != alias {
		t.Fatalf("%q cannot be visited: %v, %v", alias, visited, err)
	}
	if folded := Fold(alias); !strings.EqualFold(folded, alias) || Fold(folded) != folded {
		t.Fatalf("%q folds to %q", alias, folded)
	}
}

// checkJoined checks strings made of the given pieces and a few random
// characters. The seed is fixed unless -rapid.seed gives another.
func checkJoined(t *testing.T, check func(failer, string), starts, pieces []string) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	known := rapid.SampledFrom(pieces)
	piece := rapid.OneOf(known, known, known, rapid.StringN(1, 1, -1))
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			start := rapid.SampledFrom(starts).Draw(t, "start")
			check(t, start+strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(t, "pieces"), ""))
		}
	})
}

func TestCleaningADestinationTwiceChangesNothing(t *testing.T) {
	checkJoined(t, checkDestination,
		[]string{"", "HTTP://", "https://a.test", "https://a.test/", "Bücher.test", "mailto:", "http://[::1]"},
		[]string{"a", "B", "1", ".", "。", "/", ":80", "?", "#", "@", "%", " ", "ß", "短", "xn--", "\u200b", `\`})
}

func TestEveryAcceptedAliasCanBeVisited(t *testing.T) {
	checkJoined(t, checkAlias,
		[]string{"", "a", "api", "-"},
		[]string{"a", "Σ", "1", ".", "/", "-", "~", "短", "\u0301", "👩", "\u200d", "\ufe0f", "‼"})
}

func FuzzCleanURL(f *testing.F) {
	for _, c := range destinationCases(f) {
		f.Add(c.Input)
	}
	f.Add("http://[::ffff:1.2.3.4]:80")
	f.Fuzz(func(t *testing.T, input string) { checkDestination(t, input) })
}

func FuzzCleanAlias(f *testing.F) {
	for _, alias := range goodAliases {
		f.Add(alias)
	}
	f.Fuzz(func(t *testing.T, input string) { checkAlias(t, input) })
}
