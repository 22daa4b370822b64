package e2e

import (
	"net/http"
	"testing"
)

func TestFlagBeatsVariableWhichBeatsFile(t *testing.T) {
	t.Parallel()
	s := newServer(t, "--redirect", "308")
	file := s.shell.file("duan.toml", `
redirect = 301
base-url = "https://file.example"
mutable-links = true
schemes = ["https", "ftp"]
`)
	s.flags = append(s.flags, "--config", file)
	s.shell = s.shell.with("DUAN_REDIRECT=307", "DUAN_BASE_URL=https://variable.example", "DUAN_MUTABLE_LINKS=false")
	s.start()

	l := s.create(newLink{LongURL: "ftp://example.com/pub"})
	if l.Redirect != 308 || l.ShortURL != "https://variable.example/"+l.Code {
		t.Errorf("got %+v, want the flag's redirect and the variable's base URL", l)
	}
	s.wantRefused(newLink{LongURL: "http://example.com"}, http.StatusUnprocessableEntity, "invalid-url")
	_, err := s.call(http.MethodDelete, linkPath(l.Code), "")
	wantProblem(t, err, http.StatusForbidden, "immutable")
}

func TestVariableCanNameTheFile(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.shell = s.shell.with("DUAN_CONFIG=" + s.shell.file("duan.toml", "redirect = 307"))
	s.start()
	s.wantStatus(s.create(newLink{LongURL: example(1)}).Code, http.StatusTemporaryRedirect)
}

func TestBadSettingStopsTheStartAndIsNamed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		named     string
		flags     []string
		env, file string
	}{
		{named: "colour", flags: []string{"--colour", "red"}},
		{named: "base-ulr", file: `base-ulr = "https://go.example"`},
		{named: "server", file: "[server]\nredirect = 301"},
		{named: "redirect", file: `redirect = "often"`},
		{named: "duan.toml", file: `redirect = `},
		{named: "absent.toml", flags: []string{"--config", "absent.toml"}},
		{named: "redirect", flags: []string{"--redirect", "303"}},
		{named: "redirect", env: "DUAN_REDIRECT=303"},
		{named: "javascript", flags: []string{"--schemes", "https,javascript"}},
		{named: "admin-key", flags: []string{"--admin-key", "short"}},
		{named: "base-url", flags: []string{"--base-url", "ftp://go.example"}},
		{named: "cache-size", flags: []string{"--cache-size", "lots"}},
		{named: "reuse", env: "DUAN_REUSE=sometimes"},
		{named: "store", flags: []string{"--store", "papyrus:scroll"}},
	} {
		t.Run(c.named, func(t *testing.T) {
			s := newServer(t, c.flags...)
			if c.env != "" {
				s.shell = s.shell.with(c.env)
			}
			if c.file != "" {
				s.flags = []string{"--config", s.shell.file("duan.toml", c.file)}
			}
			wantText(t, "the refusal", s.refusedStart(), c.named)
		})
	}
}

func TestLinksOutliveTheSettingsTheyWereMadeUnder(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--redirect", "301", "--schemes", "ftp")
	l := s.create(newLink{LongURL: "ftp://example.com/pub"})
	s.flags = nil
	s.restart()
	s.wantStatus(l.Code, http.StatusMovedPermanently)
	if next := s.create(newLink{LongURL: example(1)}); next.Redirect != 302 {
		t.Errorf("with the default settings a new link is %+v", next)
	}
}

func TestReuseCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--reuse", "never")
	if a, b := s.create(newLink{LongURL: example(1)}), s.create(newLink{LongURL: example(1)}); a.Code == b.Code {
		t.Errorf("both links have the code %s", a.Code)
	}
}
