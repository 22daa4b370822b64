package e2e

import (
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestShortenNeedsNoSetUp(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.data, s.shell.env = "", nil
	s.start()
	wantText(t, "the greeting", s.stdout.String(), " shorten https://")

	printed := s.shell.run(exitDone, "shorten", "example.com/a,b")
	code, local := strings.CutPrefix(strings.TrimSuffix(printed.stdout, "\n"), s.public.address+"/")
	if !local || !generatedCode.MatchString(code) || printed.stderr != "" {
		t.Fatalf("shorten printed %+v", printed)
	}
	s.wantRedirect(code, "https://example.com/a,b")
	s.restart()
	wantText(t, "expand after a restart", s.shell.run(exitDone, "expand", code).stdout, "https://example.com/a,b\n")
}

func TestShortenHasAFlagForEachField(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	made := decode[link](t, s.shell.run(exitDone, "shorten", "--json", "--alias", "a/b", "--channel", "mail", "--title", "A, B",
		"--tags", "x,y", "--redirect", "307", "--forward-query", example(1)).stdout)
	s.wantReused(newLink{
		LongURL: example(1), Alias: "a/b", Channel: "mail", Title: "A, B", Tags: []string{"x", "y"}, Redirect: 307, ForwardQuery: true,
	}, made)

	plain := s.create(newLink{LongURL: example(2)})
	fresh := decode[link](t, s.shell.run(exitDone, "shorten", "--json", "--no-reuse", "--idempotency-key", "k", example(2)).stdout)
	if fresh.Code == plain.Code {
		t.Errorf("--no-reuse gave %s again", plain.Code)
	}
	s.wantReused(newLink{LongURL: example(2), IdempotencyKey: "k"}, fresh)
}

func TestShortenKeepsLinesInStepAndFailsForABadOne(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	inputs := make([]string, 2100)
	for i := range inputs {
		inputs[i] = example(i)
	}
	const bad = 1499
	inputs[bad] = "javascript:x"
	printed := s.shell.piping(strings.Join(inputs, "\r\n")).run(exitFailed, "shorten")
	wantText(t, "the complaint", printed.stderr, "line 1500", "javascript")
	lines := printed.lines()
	if len(lines) != len(inputs) || lines[bad] != "" {
		t.Fatalf("%d lines in gave %d lines out", len(inputs), len(lines))
	}
	for i, line := range lines {
		if i != bad {
			must(t, s.public.reaches(path.Base(line), inputs[i]))
		}
	}
	if again := s.shell.run(exitDone, "shorten", inputs[1], inputs[0]).lines(); !slices.Equal(again, []string{lines[1], lines[0]}) {
		t.Errorf("two arguments gave %q", again)
	}
}

func TestCommandsManageALinkByCodeOrShortURL(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	named, generated := s.create(newLink{LongURL: example(1), Alias: "文/档"}), s.create(newLink{LongURL: example(1)})
	for target, l := range map[string]link{named.ShortURL: named, generated.Code: generated} {
		if got := s.shell.run(exitDone, "expand", target).stdout; got != example(1)+"\n" {
			t.Errorf("expand printed %q", got)
		}
		s.shell.run(exitDone, "edit", target, "--title", "new", "--tags", "a,b", "--long-url", example(2))
		edited := decode[link](t, s.shell.run(exitDone, "expand", "--json", target).stdout)
		if edited.Title != "new" || !slices.Equal(edited.Tags, []string{"a", "b"}) {
			t.Errorf("after an edit: %+v", edited)
		}
		s.shell.run(exitDone, "edit", target, "--title", "", "--tags", "")
		if cleared := s.get(l.Code); cleared.Title != "" || len(cleared.Tags) > 0 {
			t.Errorf("after clearing: %+v", cleared)
		}
		s.shell.run(exitDone, "disable", target)
		s.wantStatus(escape(l.Code), http.StatusGone)
		s.shell.run(exitDone, "enable", target)
		s.wantRedirect(escape(l.Code), example(2))
		s.shell.run(exitDone, "delete", target)
		s.wantStatus(escape(l.Code), http.StatusGone)
		s.shell.run(exitFailed, "expand", target)
	}
}

func TestListFollowsPagesAndFilters(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	tagged := s.create(newLink{LongURL: example("tagged"), Tags: []string{"red"}})
	s.createBatch(slices.Repeat([]newLink{{LongURL: example("plain"), Reuse: new(false)}}, 1000))
	all := decodeLines[link](t, s.shell.run(exitDone, "list", "--json", "--limit", "0").stdout)
	if len(all) != 1001 || !slices.Equal(codes(all), codes(s.list("limit=1000"))) {
		t.Errorf("list gave %d links, want the API's 1001 in its order", len(all))
	}
	table := s.shell.run(exitDone, "list", "--tag", "red").stdout
	wantText(t, "the table", table, tagged.ShortURL, tagged.LongURL)
	wantNoText(t, "the table", table, example("plain"))
}

func TestFailuresExitWithOneAndMisuseWithTwo(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	l := s.create(newLink{LongURL: example(1), Alias: "taken"})
	for _, c := range []struct {
		status int
		says   string
		args   []string
	}{
		{exitFailed, "ftp", []string{"shorten", "ftp://example.com"}},
		{exitFailed, "taken", []string{"shorten", "--alias", l.Code, example(2)}},
		{exitFailed, "absent", []string{"expand", "absent"}},
		{exitFailed, "elsewhere.example", []string{"disable", "https://elsewhere.example/" + l.Code}},
		{exitFailed, "--mutable-links", []string{"delete", l.Code}},
		{exitFailed, "--mutable-links", []string{"edit", l.Code, "--long-url", example(2)}},
		{exitFailed, "key", []string{"list", "--key", "wrong"}},
		{exitFailed, "duan serve", []string{"list", "--data", t.TempDir()}},
		{exitUsage, "lengthen", []string{"lengthen"}},
		{exitUsage, "--colour", []string{"shorten", "--colour", example(2)}},
		{exitUsage, "code", []string{"expand"}},
		{exitUsage, "nothing to change", []string{"edit", l.Code}},
		{exitUsage, "--alias", []string{"shorten", "--alias", "one", example(2), example(3)}},
	} {
		printed := s.shell.run(c.status, c.args...)
		wantText(t, "the complaint of "+strings.Join(c.args, " "), printed.stderr, c.says)
		if printed.stdout != "" {
			t.Errorf("%q printed %q as a result", c.args, printed.stdout)
		}
	}
	wantListed(t, s, "status=active", l)
}

func TestSavedKeyGoesOnlyToTheSavedServer(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	sent := make(chan string, 1)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent <- r.Header.Get("Authorization")
		http.NotFound(w, r)
	}))
	defer other.Close()
	s.shell.run(exitFailed, "list", "--server", other.URL)
	if len(sent) != 1 || <-sent != "" {
		t.Error("want one request to the other server, with no key")
	}

	stranger := newShell(t)
	stranger.run(exitFailed, "list", "--server", s.main.address)
	stranger.run(exitDone, "list", "--server", s.main.address, "--key", s.key)
	stranger.with("DUAN_SERVER="+s.main.address, "DUAN_KEY="+s.key).run(exitDone, "list")
}

func TestHelpAndVersionNeedNoServer(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	wantText(t, "the help", sh.run(exitDone, "--help").stdout, "serve", "shorten")
	wantText(t, "the help of serve", sh.run(exitDone, "serve", "--help").stdout, "--base-url", "DUAN_BASE_URL")
	wantText(t, "the version", sh.run(exitDone, "version").stdout, "duan ")
}
