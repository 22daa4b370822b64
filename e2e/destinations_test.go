package e2e

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"duan/internal/testlab/testenv"
)

var webURL = regexp.MustCompile(`^((?i)https?://[a-z0-9_-]+(?:\.[a-z0-9_-]+)*\.?)(?::([0-9]+))?([/?#][^\x00-\x1f\x7f]*)?$`)

// expectedLocation restates the rules for an http or https URL with an ASCII
// host, which is all that the real URLs have. It returns "" for one to refuse.
func expectedLocation(line string) string {
	parts := webURL.FindStringSubmatch(strings.Trim(line, " \uFEFF"))
	if parts == nil {
		return ""
	}
	var location strings.Builder
	location.WriteString(strings.ToLower(parts[1]))
	if parts[2] != "" {
		if _, err := strconv.ParseUint(parts[2], 10, 16); err != nil {
			return ""
		}
		location.WriteString(":" + parts[2])
	}
	for _, b := range []byte(parts[3]) {
		if b == ' ' || b > '~' {
			fmt.Fprintf(&location, "%%%02X", b)
		} else {
			location.WriteByte(b)
		}
	}
	return location.String()
}

func TestRealURLsRedirectOrAreRefusedForCause(t *testing.T) {
	text, err := os.ReadFile(testenv.Shared(t, "data/real-urls.txt"))
	must(t, err)
	var inputs []newLink
	for line := range strings.Lines(string(text)) {
		inputs = append(inputs, newLink{LongURL: strings.TrimRight(line, "\r\n")})
	}
	s := startServer(t)
	var links []link
	codeOf := map[string]string{}
	for some := range slices.Chunk(inputs, 1000) {
		for i, r := range s.createBatch(some) {
			input := some[i].LongURL
			switch want := expectedLocation(input); {
			case want == "":
				if r.Error == nil || r.Error.Reason != "invalid-url" || !strings.Contains(r.Error.Detail, "host") {
					t.Errorf("%q gave %+v, %v; want it refused for its host", input, r.Link, r.Error)
				}
			case r.Link == nil || r.Link.LongURL != want:
				t.Errorf("%q gave %+v, %v; want a link to %q", input, r.Link, r.Error, want)
			case codeOf[want] == "":
				codeOf[want], links = r.Link.Code, append(links, *r.Link)
			case codeOf[want] != r.Link.Code:
				t.Errorf("%q has the codes %s and %s", input, codeOf[want], r.Link.Code)
			}
		}
	}
	t.Logf("%d lines gave %d links", len(inputs), len(links))
	if len(links) < len(inputs)/2 {
		t.Fatal("too few links were made for the rest to show anything")
	}
	checkAll(t, links, s.public.follows)
	s.restart()
	checkAll(t, links, s.main.follows)
}

type destinationCase struct {
	Input string `json:"input"`
	// Location is empty for an input that must be refused.
	Location string `json:"location"`
}

func TestDestinationCasesGiveTheirExactLocation(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("../internal/link/testdata/destination-cases.jsonl")
	must(t, err)
	longest := example(strings.Repeat("a", 32<<10))[:32<<10]
	cases := append(decodeLines[destinationCase](t, string(text)),
		destinationCase{Input: longest, Location: longest}, destinationCase{Input: longest + "a"})

	s := startServer(t)
	locations := map[string]string{}
	for _, c := range cases {
		l, resp, err := s.tryCreate(newLink{LongURL: c.Input})
		switch {
		case c.Location == "" && isProblem(err, http.StatusUnprocessableEntity, "invalid-url"):
		case c.Location != "" && err == nil:
			locations[l.Code] = c.Location
		default:
			t.Errorf("%.100q gave %v, want the location %.100q", c.Input, resp, c.Location)
		}
	}
	for range 2 {
		for code, location := range locations {
			s.wantRedirect(code, location)
		}
		s.restart()
	}
}

func TestOwnShortURLsAreRefused(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--base-url", "https://go.example")
	own := s.create(newLink{LongURL: example(1)})
	for _, loop := range []string{own.ShortURL, "GO.example/" + own.Code, "https://go.example:443/" + own.Code} {
		s.wantRefused(newLink{LongURL: loop}, http.StatusUnprocessableEntity, "invalid-url")
	}
	s.create(newLink{LongURL: "https://www.go.example/" + own.Code})
}
