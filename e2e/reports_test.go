package e2e

import (
	"net/http"
	"strings"
	"testing"
)

func TestThePreviewShowsTheDestinationAndCountsNothing(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	l := s.create(newLink{LongURL: example(`"><script>`), Title: "Private title"})
	for _, v := range s.listeners() {
		for _, suffix := range []string{"+", "%2B", "+."} {
			resp := v.get(l.Code+suffix, http.StatusOK)
			wantText(t, "the preview", resp.body, "example.com/&#34;&gt;&lt;script&gt;", `href="`+l.ShortURL+`"`, `name="reason"`)
			wantNoText(t, "the preview", resp.body, "<script>", l.Title)
			wantText(t, "the policy", resp.header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
		}
	}
	s.wantStatus("missing+", http.StatusNotFound)
	s.restart()
	s.wantTotal(l.Code, total{})
}

func TestAnAdminBansFromAReport(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	mei, long := s.addUser("mei", "member"), strings.Repeat("a", 600)
	for i, c := range []struct{ by, reported, spared string }{
		{"code", example("a"), example("a")},
		{"host", "https://bad.example/a", example("a")},
		{"url", example("watch?v=bad#top"), example("watch?v=good")},
		{"url", example(long + "/../bad"), example(long)},
		{"url", example(strings.Repeat("中", 200)), example("中")},
		{"url", example("%%34%31"), example("A")},
		{"url", "mailto:bad@example.com", "mailto:good@example.com"},
		{"user", example("b"), example("b")},
	} {
		reported, spared := mei.create(newLink{LongURL: c.reported}), s.create(newLink{LongURL: c.spared, Reuse: new(false)})
		v := s.listeners()[i%2]
		v.want(v.form(reported.Code+"+", "reason", "Steals\r\npasswords"), http.StatusOK)
		report := decode[abuseReport](t, s.shell.run(exitDone, "report", "list", "--json").stdout)
		if want := (abuseReport{report.ID, reported.ShortURL, reported.LongURL, "Steals passwords"}); report != want {
			t.Errorf("the report is %+v, want %+v", report, want)
		}
		s.shell.run(exitDone, "report", "ban", report.ID, "--by", c.by)
		s.wantStatus(reported.Code, http.StatusGone)
		s.wantRedirect(spared.Code, spared.LongURL)
	}
	s.shell.run(exitDone, "report", "remove", someReport(place{server: s}, "harmless"))
	s.wantRedirect("harmless", example("harmless"))
	if left := s.reports(); len(left) > 0 {
		t.Errorf("these reports are left: %+v", left)
	}
}
