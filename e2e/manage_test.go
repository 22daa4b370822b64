package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"testing"
)

func TestEditChangesOnlyWhatItNames(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	l := s.create(newLink{LongURL: example(1), Alias: "文/档", Title: "old", Tags: []string{"old"}})
	if got := s.edit(l.Code, change{Title: new("new")}); got.Title != "new" || !slices.Equal(got.Tags, l.Tags) {
		t.Errorf("after a new title: %+v", got)
	}
	if got := s.edit(l.Code, change{Tags: &[]string{}}); got.Title != "new" || len(got.Tags) > 0 {
		t.Errorf("after clearing the tags: %+v", got)
	}
	s.edit(l.Code, change{Title: new(""), Tags: &[]string{"new"}})
	s.restart()
	if got := s.get(l.Code); got.Title != "" || !slices.Equal(got.Tags, []string{"new"}) || got.LongURL != l.LongURL {
		t.Errorf("after a restart: %+v", got)
	}
	_, err := s.tryEdit("absent", change{Title: new("new")})
	wantProblem(t, err, http.StatusNotFound, "not-found")
}

func TestDisablingHoldsAtOnceForEverySpelling(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	l := s.create(newLink{LongURL: example(1), Alias: "Sale"})
	spellings := []string{"Sale", "sale", "Sale.", "SALE/"}
	for _, status := range []string{"active", "disabled", "active"} {
		if got := s.edit(l.Code, change{Disabled: new(status == "disabled")}); got.Status != status {
			t.Errorf("the status is %q, want %q", got.Status, status)
		}
		for _, path := range spellings {
			if status == "disabled" {
				s.wantStatus(path, http.StatusGone)
			} else {
				s.wantRedirect(path, l.LongURL)
			}
		}
	}
}

func TestLinksAreImmutableByDefault(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	l := s.create(newLink{LongURL: example(1)})
	_, err := s.tryEdit(l.Code, change{LongURL: new(example(2)), Disabled: new(true)})
	wantProblem(t, err, http.StatusForbidden, "immutable")
	resp, err := s.call(http.MethodDelete, linkPath(l.Code), "")
	wantProblem(t, err, http.StatusForbidden, "immutable")
	wantText(t, "the refusal", resp.body, "--mutable-links")
	s.wantRedirect(l.Code, l.LongURL)
}

func TestMovedLinkIsNotReusedForItsOldDestination(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	l := s.create(newLink{LongURL: example("old")})
	s.wantRedirect(l.Code, example("old"))
	_, err := s.tryEdit(l.Code, change{LongURL: new("javascript:x")})
	wantProblem(t, err, http.StatusUnprocessableEntity, "invalid-url")
	s.edit(l.Code, change{LongURL: new("EXAMPLE.com/new")})
	s.wantRedirect(l.Code, example("new"))

	heir := s.create(newLink{LongURL: example("old")})
	wantListed(t, s, "longURL="+url.QueryEscape(example("old")), heir)
	wantListed(t, s, "longURL="+url.QueryEscape(example("new")), l)
}

func TestDeletedCodeIsGoneAndNeverGivenOutAgain(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	named := newLink{LongURL: example(1), Alias: "once"}
	l := s.create(named)
	s.wantRedirect(l.Code, l.LongURL)
	if resp, err := s.call(http.MethodDelete, linkPath(l.Code), ""); err != nil || resp.status != http.StatusNoContent {
		t.Fatalf("deleting gave %v, %v", resp, err)
	}
	for range 2 {
		if _, err := s.tryEdit(l.Code, change{Disabled: new(false)}); err == nil {
			t.Error("a deleted link was edited")
		}
		s.wantStatus(l.Code, http.StatusGone)
		s.wantRefused(named, http.StatusConflict, "alias-taken")
		s.wantRefused(newLink{LongURL: example(2), Alias: "ONCE"}, http.StatusConflict, "alias-taken")
		wantListed(t, s, "status=active")
		wantListed(t, s, "status=deleted", l)
		s.restart()
	}
}

func wantListed(t *testing.T, s *server, query string, want ...link) {
	t.Helper()
	if got := codes(s.list(query)); !slices.Equal(got, codes(want)) {
		t.Errorf("listing %q gave %q, want %q", query, got, codes(want))
	}
}

func TestCursorsGiveEachLinkOnceNewestFirst(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	var want []link
	for i := range 25 {
		want = slices.Insert(want, 0, s.create(newLink{LongURL: example(i)}))
	}
	for _, query := range []string{"", "limit=1", "limit=5", "limit=7", "limit=25"} {
		wantListed(t, s, query, want...)
	}

	// A cursor outlasts new links and a restart.
	first := fetch[page](s.client, "/links?limit=10")
	s.create(newLink{LongURL: example("newer")})
	s.restart()
	second := fetch[page](s.client, "/links?limit=10&cursor="+url.QueryEscape(first.Next))
	if got := codes(append(first.Links, second.Links...)); !slices.Equal(got, codes(want[:20])) {
		t.Errorf("two pages gave %q, want %q", got, codes(want[:20]))
	}
	for _, query := range []string{"cursor=%21", "limit=-1", "limit=1000000", "status=asleep"} {
		_, err := s.call(http.MethodGet, "/links?"+query, "")
		wantProblem(t, err, http.StatusUnprocessableEntity, "invalid-field")
	}
}

func TestFiltersNarrowTheListAloneAndTogether(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	a := s.create(newLink{LongURL: example("shoes"), Channel: "mail", Tags: []string{"red"}})
	b := s.create(newLink{LongURL: example("shoes"), Channel: "post", Tags: []string{"red", "blue"}})
	c := s.create(newLink{LongURL: example("hats"), Channel: "mail", Title: "Winter Sale", Alias: "warm"})
	s.edit(b.Code, change{Disabled: new(true)})
	for query, want := range map[string][]link{
		"tag=red":                              {b, a},
		"tag=green":                            nil,
		"channel=mail":                         {c, a},
		"channel=mail&tag=red":                 {a},
		"status=disabled":                      {b},
		"status=active&tag=red":                {a},
		"longURL=example.com%2Fshoes":          {b, a},
		"longURL=example.com%2Fshoes&tag=blue": {b},
		"q=shoes":                              {b, a},
		"q=winter":                             {c},
		"q=warm":                               {c},
	} {
		wantListed(t, s, query+"&limit=1", want...)
	}
}
