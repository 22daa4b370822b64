package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"testing"
)

func (s *server) wantLinksTo(longURL string, newestFirst ...link) {
	s.t.Helper()
	if got := codes(s.list("limit=2&longURL=" + url.QueryEscape(longURL))); !slices.Equal(got, codes(newestFirst)) {
		s.t.Errorf("the links to %s are %q, want %q", longURL, got, codes(newestFirst))
	}
}

func TestDestinationFindsAllItsLinksUnderEachKindOfReuse(t *testing.T) {
	t.Parallel()
	for _, reuse := range []string{"always", "recent", "never"} {
		t.Run(reuse, func(t *testing.T) {
			s := startServer(t, "--reuse", reuse, "--mutable-links")
			sms := s.create(newLink{LongURL: example("a"), Channel: "sms"})
			mail := s.create(newLink{LongURL: example("a"), Channel: "mail"})
			alias := s.create(newLink{LongURL: example("a"), Alias: "sale"})
			single := s.create(newLink{LongURL: example("a"), Reuse: new(false)})
			other := s.create(newLink{LongURL: example("ab")})
			s.wantLinksTo("EXAMPLE.com/a", single, alias, mail, sms)

			s.edit(sms.Code, change{Title: new("Spring"), Disabled: new(true)})
			s.edit(mail.Code, change{LongURL: new(example("ab"))})
			_, err := s.call(http.MethodDelete, linkPath(alias.Code), "")
			must(t, err)
			s.wantLinksTo(example("a"), single, sms)
			s.wantLinksTo(example("ab"), other, mail)

			s.restartWith("--reuse always")
			s.wantLinksTo(example("a"), s.create(newLink{LongURL: example("a")}), single, sms)
		})
	}
}

func TestRecentReuseAnswersACrowdWithOneLinkUntilItChanges(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--reuse", "recent")
	request := newLink{LongURL: example(1)}
	together(t, 32, func(int) error {
		_, _, err := s.tryCreate(request)
		return err
	})
	links := s.createAll([]newLink{request, request})
	s.wantLinksTo(example(1), links[1])

	s.edit(links[0].Code, change{Disabled: new(true)})
	s.wantReused(request, s.create(request))
}
