package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// createAll fails unless every request gets a link to its own destination.
func (c client) createAll(requests []newLink) (links []link) {
	c.t.Helper()
	for part := range slices.Chunk(requests, 1000) {
		for i, r := range c.createBatch(part) {
			if r.Error != nil || r.Link.LongURL != part[i].LongURL {
				c.t.Fatalf("creating %+v gave %+v, %v", part[i], r.Link, r.Error)
			}
			links = append(links, *r.Link)
		}
	}
	return links
}

// numberedLinks returns requests for count destinations, from first on.
func numberedLinks(first, count int) []newLink {
	requests := make([]newLink, count)
	for i := range requests {
		requests[i].LongURL = example(first + i)
	}
	return requests
}

func (s *server) restartWith(flags string) {
	s.t.Helper()
	s.flags = strings.Fields(flags)
	s.restart()
}

func (s *server) wantNextCodes(want ...string) {
	s.t.Helper()
	for _, code := range want {
		if got := s.create(newLink{LongURL: example("at-" + code)}); got.Code != code {
			s.t.Fatalf("the next code is %s, want %s", got.Code, code)
		}
		s.wantRedirect(code, example("at-"+code))
	}
}

const plainCodes = "--code-order plain --code-length 1 "

func TestPlainCodesCountWithNoGapAcrossCleanRestarts(t *testing.T) {
	t.Parallel()
	s := startServer(t, strings.Fields(plainCodes)...)
	s.wantNextCodes("0", "1")
	s.restart()
	s.wantNextCodes("2")
	s.restartWith(plainCodes + "--segment-size 1 --pool-size 0")
	s.wantNextCodes("3")
	s.restartWith(plainCodes + "--stripe 1/2")
	s.wantNextCodes("5", "7")
	s.restartWith(plainCodes + "--stripe 2/2")
	s.wantNextCodes("4", "6")
	for _, c := range [][2]string{{"10000", "2Bi"}, {"11157", "2TX"}} {
		s.restartWith(plainCodes + "--code-start " + c[0])
		s.wantNextCodes(c[1])
	}
	// At five characters a restart leaps by one number a second, so these need new stores.
	for _, c := range [][2]string{{"111110111", "7wcOz"}, {"111111111", "7wd4H"}} {
		startServer(t, strings.Fields(plainCodes+"--code-start "+c[0])...).wantNextCodes(c[1])
	}
}

func TestOneStoreServesEveryGeneratorInTurn(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	var links []link
	for i, c := range []struct{ flags, pattern string }{
		{"", `\w{7}`},
		// The start with seven characters has leapt by thousands for each second of its pause.
		{plainCodes, `\w{2,4}`},
		{"--codes random --code-length 1", `\w{1,3}`},
		{"--codes hash --code-length 1 --hash crc32", `\w{1,3}`},
		{plainCodes + "--code-alphabet shuffled", `\w{2,4}`},
		{"--codes snowflake", `\w{10,11}`},
		{"--codes snowflake --code-order plain --code-alphabet lowercase", `[0-9a-z]{11,13}`},
		{"--codes uuid", `\w{22}`},
		{"--code-alphabet readable --code-length 4 --code-check", `[^0Oo1lI]{5}`},
		{"--code-filler 1,3,5 --stripe 1000/1000", `\w{10}`},
		{"--codes hash --hash sha256 --code-alphabet 0123456789 --code-length 20", `\d{20}`},
		{"--codes random --code-length 1 --code-alphabet api-", `[api-]+`},
		{"--codes random --code-length 1 --code-alphabet api-", `[api-]+`},
		{"", `\w{7}`},
	} {
		if s.flags = strings.Fields(c.flags); i%4 == 3 {
			s.kill()
		} else {
			s.stop()
		}
		s.start()
		pattern := regexp.MustCompile("^" + c.pattern + "$")
		for _, l := range s.createAll(numberedLinks(len(links), 100)) {
			if links = append(links, l); !pattern.MatchString(l.Code) {
				t.Fatalf("%q made the code %s, want %s", c.flags, l.Code, pattern)
			}
		}
		// No two links share a destination, so a repeated code would fail this too.
		checkAll(t, links, s.public.follows)
	}
}

func TestCounterSkipsOverAliases(t *testing.T) {
	t.Parallel()
	s := startServer(t, strings.Fields(plainCodes)...)
	alias := s.create(newLink{LongURL: example("alias"), Alias: "0"})
	s.wantNextCodes("1")
	must(t, s.main.follows(alias))

	s.restartWith("--code-order plain --code-length 5 --code-alphabet 0123456789")
	run := numberedLinks(0, 4000)
	for i := range run {
		run[i].Alias = fmt.Sprintf("%05d", i)
	}
	links := s.createAll(run)[:50]
	links = append(links, s.create(newLink{LongURL: example("beyond")}))
	checkAll(t, append(links, s.createAll(numberedLinks(4000, 200))...), s.public.follows)
}

func TestShortHashesResolveEachOfTenThousandURLsToItsOwn(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--codes", "hash", "--code-length", "2")
	links := s.createAll(numberedLinks(0, 10_000))
	if short := slices.DeleteFunc(codes(links), func(code string) bool { return len(code) > 2 }); len(short) < 900 {
		t.Errorf("only %d codes have 2 characters", len(short))
	}
	s.restart()
	checkAll(t, links, s.public.follows)
	if again := s.createAll(numberedLinks(0, 10_000)); !slices.Equal(codes(again), codes(links)) {
		t.Error("the same URLs got other codes the second time")
	}
}

func TestHashedCodeIsHandedOutAgainOnlyWhereReuseAllows(t *testing.T) {
	t.Parallel()
	request := newLink{LongURL: example(1)}
	s := startServer(t, "--codes", "hash", "--reuse", "recent")
	first := s.create(request)
	links := []link{first, startServer(t, "--codes", "hash").create(request)}
	s.restart()
	links = append(links, s.create(request))
	s.restartWith("--codes hash --reuse never")
	links = append(links, s.create(request), s.create(request))

	s.restartWith("--codes hash")
	s.wantReused(request, first)
	links = append(links, s.create(newLink{LongURL: example(1), Reuse: new(false)}), s.create(newLink{LongURL: example(1), Channel: "sms"}))
	s.edit(first.Code, change{Disabled: new(true)})
	heir := s.create(request)
	s.wantReused(request, heir)
	s.wantRedirect(heir.Code, example(1))
	if all := codes(append(links, heir)); len(slices.Compact(slices.Sorted(slices.Values(all)))) != len(all) {
		t.Errorf("a code is repeated in %q", all)
	}
}

func TestSecretLinksHaveLongCodesAndAreNeverReused(t *testing.T) {
	t.Parallel()
	s := startServer(t, strings.Fields(plainCodes+"--code-alphabet 01")...)
	var made []string
	for range 2 {
		l := decode[link](t, s.shell.run(exitDone, "shorten", "--secret", "--json", example("at-0")).stdout)
		if !regexp.MustCompile(`^[0-9a-zA-Z]{16}$`).MatchString(l.Code) || slices.Contains(made, l.Code) {
			t.Errorf("a secret link has the code %s, after %q", l.Code, made)
		}
		s.wantRedirect(l.Code, example("at-0"))
		made = append(made, l.Code)
	}
	s.wantNextCodes("0")
	_, err := s.call(http.MethodPost, "/links", `{"longURL":"https://example.com","secret":true,"alias":"mine"}`)
	wantProblem(t, err, http.StatusUnprocessableEntity, "invalid-field")
}

func TestMistypedCodeGetsAPageThatSaysSo(t *testing.T) {
	t.Parallel()
	const checked = "--code-check --code-order plain --code-start 1"
	s := startServer(t, strings.Fields(checked)...)
	s.wantNextCodes("0000001Y")
	s.restartWith("")
	unchecked := s.create(newLink{LongURL: example("unchecked")})
	s.restartWith(checked)
	checkAll(t, []link{unchecked, s.create(newLink{LongURL: example("alias"), Alias: "00000001"})}, s.main.follows)
	for _, v := range s.listeners() {
		for _, typed := range []string{"0000001y", "0O00001Y", "0000002Y."} {
			wantText(t, "the page", v.get(typed, http.StatusNotFound).body, "mistyped")
		}
		for _, unknown := range []string{"0000002W", "sale"} {
			wantNoText(t, "the page", v.get(unknown, http.StatusNotFound).body, "link is mistyped")
		}
	}
}

func TestImpossibleCodeSettingsStopTheStartAndAreNamed(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{
		"--codes guess", "--hash md4", "--code-length 0", "--code-length 3", "--code-length 21", "--segment-size 0",
		"--stripe 3/2", "--stripe 1/0", "--stripe 1/2 --codes random", "--code-start 5 --codes hash",
		"--code-filler 0", "--code-filler 2,2", "--code-filler 9", "--pool-size 1000001",
		"--code-alphabet aa", "--code-alphabet ab/", "--code-alphabet a", "--code-alphabet base58 --codes random",
	} {
		wantText(t, "the refusal of "+flags, newServer(t, strings.Fields(flags)...).refusedStart(), strings.Fields(flags)[0])
	}
}
