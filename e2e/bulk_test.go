package e2e

import (
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"duan/internal/testlab/launch"
)

// read returns a file in the home folder.
func (sh shell) read(name string) string {
	sh.t.Helper()
	text, err := os.ReadFile(filepath.Join(sh.home, name))
	must(sh.t, err)
	return string(text)
}

func csvRows(t testing.TB, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).ReadAll()
	must(t, err)
	return rows
}

func codeIn(shortURL string) string { return shortURL[strings.LastIndexByte(shortURL, '/')+1:] }

// numberedSheet has a row for example(0), example(1) and so on.
func numberedSheet(rows int) string {
	var text strings.Builder
	text.WriteString("url\n")
	for i := range rows {
		fmt.Fprintln(&text, example(i))
	}
	return text.String()
}

// wantALinkForEachRow checks the output of a numberedSheet against all that is stored.
func (s *server) wantALinkForEachRow(output string, rows int) {
	s.t.Helper()
	destinations := make(map[string]string)
	for _, l := range s.list("limit=1000") {
		destinations[l.ShortURL] = l.LongURL
	}
	written := csvRows(s.t, s.shell.read(output))[1:]
	if len(destinations) != rows || len(written) != rows {
		s.t.Fatalf("%d rows gave %d rows and %d links", rows, len(written), len(destinations))
	}
	for i, row := range written {
		if row[0] != example(i) || destinations[row[1]] != row[0] {
			s.t.Fatalf("row %d is %q, and its link goes to %q", i, row, destinations[row[1]])
		}
	}
}

func TestBulkUsesASheetsColumnsAndReportsItsBadRows(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--base-url", "https://s.example")
	s.shell.file("in.csv", "Phone,URL,Alias,Channel,Title,Tags\n"+
		"0044,https://example.com/a,spring,sms,春季,\"a, b\"\n"+
		"0045,https://example.com/b,SPRING,,,\n"+
		"0046,ftp://example.com/,,,,\n")

	dry := s.shell.run(exitFailed, "bulk", "in.csv", "--dry-run")
	wantText(t, "the dry run", dry.stderr, "row 4: ", "would give 2 links, and 1 would fail")
	if _, err := os.Stat(filepath.Join(s.shell.home, "in-short.csv")); err == nil || len(s.list("")) > 0 {
		t.Error("a dry run wrote a file or made a link")
	}
	wantText(t, "the refusal", s.shell.run(exitFailed, "bulk", "in.csv", "--dry-run", "--domain", "no.example").stderr, "not one of this service's domains")

	printed := s.shell.run(exitFailed, "bulk", "in.csv")
	wantText(t, "the messages", printed.stderr, `alias: column C ("Alias")`, `row 3: the alias "SPRING" is taken`, "row 4: ", "1 new link, 0 reused, 2 failed")
	wantText(t, "the output", s.shell.read("in-short.csv"), "Tags,short_url,error\n0044,https://example.com/a,spring,sms,春季,\"a, b\",https://s.example/spring,\n0045,")
	if l := s.get("spring"); l.Channel != "sms" || l.Title != "春季" || !slices.Equal(l.Tags, []string{"a", "b"}) {
		t.Errorf("the link is %+v", l)
	}
}

// killMidway runs a command, and kills it once the server has stored its second
// batch and before it has the answer. Later batches never reach the server.
func (s *server) killMidway(args ...string) {
	s.t.Helper()
	address, err := url.Parse(s.address)
	must(s.t, err)
	forward, stored := httputil.NewSingleHostReverseProxy(address), make(chan struct{})
	forward.Transport = s.transport
	var batches atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var nth int64
		if r.Method == http.MethodPost {
			nth = batches.Add(1)
		}
		if nth < 2 {
			forward.ServeHTTP(w, r)
			return
		} else if nth == 2 {
			forward.ServeHTTP(httptest.NewRecorder(), r)
			close(stored)
		}
		_, _ = io.Copy(io.Discard, r.Body) // Only then is a lost caller noticed.
		<-r.Context().Done()
	}))
	defer proxy.Close()
	cmd := s.shell.command(s.t.Context(), append(args, "--server", proxy.URL, "--key", s.key)...)
	running, err := launch.Start("the command", cmd)
	must(s.t, err)
	select {
	case <-stored:
	case <-time.After(patience):
		s.t.Error("the command never sent a second batch")
	}
	running.Kill()
}

func TestBulkKilledAndRunAgainMakesNoDuplicates(t *testing.T) {
	t.Parallel()
	const rows = 2100
	for _, c := range []struct{ reuse, flags string }{
		{"always", ""}, {"recent", ""}, {"never", ""}, {"always", "--expires 7d"}, {"always", "--secret --max-visits 1"},
	} {
		t.Run(c.reuse+" "+c.flags, func(t *testing.T) {
			t.Parallel()
			s := startServer(t, "--reuse", c.reuse)
			args := append([]string{"bulk", s.shell.file("in.csv", numberedSheet(rows)), "-o", s.shell.file("out.csv", "a good file")}, strings.Fields(c.flags)...)
			s.killMidway(args...)
			killed := time.Now()
			if made, out := len(s.list("limit=1000")), s.shell.read("out.csv"); made == 0 || made >= rows || out != "a good file" {
				t.Fatalf("the killed run left %d links, and the output %.100q", made, out)
			}
			s.restart() // The server forgets what is recent.
			eventually(t, func() error {
				if time.Now().Unix() == killed.Unix() {
					return fmt.Errorf("a relative expiry would be as it was at %v", killed)
				}
				return nil
			})
			s.shell.run(exitDone, args...)
			s.wantALinkForEachRow("out.csv", rows)
		})
	}
}

func TestARefusedRunLeavesTheOldOutputAndNoOtherFile(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	in, out := s.shell.file("in.csv", numberedSheet(1)), s.shell.file("out.csv", "a good file")
	s.shell.run(exitFailed, "bulk", in, "-o", out, "--key", s.addKey("admin", "read").Key)
	s.shell.run(exitFailed, "export", "-o", out, "--key", s.addKey("admin", "create").Key)
	if strays, _ := filepath.Glob(filepath.Join(s.shell.home, ".out*")); len(strays) > 0 || s.shell.read("out.csv") != "a good file" {
		t.Errorf("the output is %q, beside %q", s.shell.read("out.csv"), strays)
	}
}
