package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

func siteFolder(t testing.TB, files map[string]string) string {
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return folder
}

func TestSiteFilesAreServedAtTheRootOfEveryPort(t *testing.T) {
	t.Parallel()
	const plain = "text/plain; charset=utf-8"
	types := map[string]string{
		".well-known/apple-app-site-association": "application/json", "apple-app-site-association": "application/json",
		".well-known/assetlinks.json": "application/json", ".well-known/pki-validation/a.txt": plain,
		"MP_verify_x.txt": plain, "验证.txt": plain, "robots.txt": plain,
	}
	files := map[string]string{".env": "secret", "private/a.txt": "secret"}
	for name := range types {
		files[name] = `{"name":"` + name + "\"}\r\n"
	}
	s := newServer(t, "--base-url", "https://s.example/s", "--site-files", siteFolder(t, files))
	s.basePath = "/s"
	s.start()
	for _, v := range s.listeners() {
		for _, v.basePath = range []string{"", "/s"} {
			for name, contentType := range types {
				got := v.get(escape(name)+"?x=1", http.StatusOK)
				if got.body != files[name] || got.header.Get("Content-Type") != contentType {
					t.Errorf("%s gave %v as %s", name, got, got.header.Get("Content-Type"))
				}
				v.want(v.request(http.MethodHead, escape(name)), http.StatusOK)
			}
			for _, path := range []string{".env", "private/a.txt", ".well-known/", ".well-known/../.env", ".well-known/%2e%2e%2f.env"} {
				v.get(path, http.StatusNotFound)
			}
		}
	}
}

func TestAnOlderLinkWinsOverASiteFileAndANewOneIsRefused(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	older := s.create(aliased("old.txt"))
	other := someDomain(place{server: s}, "other")
	s.flags = append(s.flags, "--site-files", siteFolder(t, map[string]string{"old.txt": "old", "New.txt": "new"}))
	s.restart()
	wantText(t, "the log", s.stderr.String(), "an older link is served in place of a site file", "file=old.txt")
	wantNoText(t, "the log", s.stderr.String(), "New.txt")
	s.wantRedirect(older.Code, older.LongURL)
	s.public.at(other).get("old.txt", http.StatusOK)

	s.wantRefused(aliased("new.TXT"), http.StatusConflict, "alias-taken")
	imported := s.mustCall(http.MethodPost, "/import", `{"links":[{"code":"New.txt","longURL":"https://example.com/"}]}`)
	wantText(t, "the import", imported.body, "code-is-site-file")
	s.wantStatus("New.txt", http.StatusOK)

	s.mustCall(http.MethodDelete, linkPath(older.Code), "")
	s.wantStatus("old.txt", http.StatusOK)
}

func TestTheDataFolderCannotBeServedAsSiteFiles(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.flags = []string{"--site-files", s.data}
	wantText(t, "the refusal", s.refusedStart(), "--site-files", "data folder")
}
