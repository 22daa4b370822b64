package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestEveryFilterThatIsSentApplies(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	both := s.create(newLink{LongURL: example("both"), Channel: "sms", Tags: []string{"a", "b"}})
	one := s.create(newLink{LongURL: example("one"), Channel: "sms", Tags: []string{"a"}})
	for _, l := range []link{both, one} {
		must(t, s.main.follows(l))
		s.awaitTotal(l.Code, total{Clicks: 1})
	}
	for query, want := range map[string]int{"tag=a&tag=b": 1, "tag=&tag=b": 1, "tag=a&tag=a": 2, "channel=sms&channel=mail": 0} {
		listed := len(fetch[page](s.client, "/links?"+query).Links)
		ranked := len(fetch[page](s.client, "/stats/top?"+query).Links)
		exported := strings.Count(s.mustCall(http.MethodGet, "/export?"+query, "").body, "\n")
		clicks := int(fetch[total](s.client, "/stats?"+query).Clicks)
		if listed != want || ranked != want || exported != want || clicks != want {
			t.Errorf("%s: %d listed, %d ranked, %d exported and %d clicks, want %d", query, listed, ranked, exported, clicks, want)
		}
	}
	printed := s.shell.run(exitDone, "list", "--tag", "b", "--tag", "a").stdout
	if !strings.Contains(printed, both.Code) || strings.Contains(printed, one.Code) {
		t.Errorf("duan list printed %s", printed)
	}
	if shown := s.signIn("admin").get("links?tag=a&tag=b", http.StatusOK).body; strings.Contains(shown, one.Code) {
		t.Error("the dashboard shows a link that lacks the second tag")
	}
}

func TestSearchReadsDestinationsAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.create(newLink{LongURL: example("other")})
	made := s.create(newLink{LongURL: "https://münchen.example/北京?off=5%&q=上海"})
	for _, word := range []string{"北京", "上海", "MÜNCHEN", "mu\u0308nchen", "xn--mnchen", "%E5%8C%97"} {
		if got := codes(s.list("q=" + url.QueryEscape(word))); !slices.Equal(got, []string{made.Code}) {
			t.Errorf("%s finds %v", word, got)
		}
	}
}
