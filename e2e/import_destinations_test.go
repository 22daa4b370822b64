package e2e

import (
	"net/http"
	"testing"
)

func TestAnImportRefusesCellsThatAreNotOneURL(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	file := s.shell.file("links.csv", `code,url
none,N.A.
two,"https://example.com/a, https://example.com/b"
joined,https://example.com/ahttps://example.com/b
archived,https://archive.example/2020/https://example.com/a
`)
	s.shell.run(exitFailed, "import", file)
	for _, code := range []string{"none", "two", "joined"} {
		s.wantStatus(code, http.StatusNotFound)
	}
	s.wantStatus("archived", http.StatusFound)
}

func TestAnImportedLinkToOneOfOursGetsItsDestinationAndIsNoMoreOpen(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	open := s.create(aliased("open"))
	once := s.createLimited(limitedLink{newLink: aliased("once"), MaxVisits: 1})
	s.shell.run(exitDone, "import", s.shell.file("links.csv", "code,url\na,"+open.ShortURL+"\nb,"+once.ShortURL+"\n"))
	s.wantRedirect("a", open.LongURL)
	s.wantStatus("b", http.StatusGone)
}

func TestAWorkbookIsNoListOfHosts(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	file := s.shell.file("hosts.xlsx", "PK\x03\x04\x14\x00\x06\x00example.com\n")
	wantText(t, "the refusal", s.shell.run(exitFailed, "ban", "add", "--file", file).stderr, "is not a text file")
}
