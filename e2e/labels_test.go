package e2e

import (
	"net/url"
	"slices"
	"strings"
	"testing"
)

type labelPage struct {
	Tags, Channels []struct{ Name string }
	Next           string
}

// labels returns the names that a list gives, two to a page.
func (c client) labels(path, prefix string) string {
	c.t.Helper()
	var names []string
	for cursor := ""; ; {
		page := fetch[labelPage](c, path+"?limit=2&q="+url.QueryEscape(prefix)+"&cursor="+cursor)
		for _, label := range append(page.Tags, page.Channels...) {
			names = append(names, label.Name)
		}
		if page.Next == "" {
			slices.Sort(names)
			return strings.Join(names, " ")
		}
		cursor = page.Next
	}
}

func (c client) wantLabels(path, prefix, want string) {
	c.t.Helper()
	if got := c.labels(path, prefix); got != want {
		c.t.Errorf("%s that start with %q are %q, want %q", path, prefix, got, want)
	}
}

func TestTagsAndChannelsAreListedToThoseWhoseLinksHaveThem(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	mei := s.addUser("mei", "member")
	s.create(newLink{LongURL: example(1), Channel: "print", Tags: []string{"private"}})
	made := mei.create(newLink{LongURL: example(2), Channel: "短信", Tags: []string{"Promo", "promo", "pro", "春季"}})
	mei.wantLabels("/tags", "", "Promo pro promo 春季")
	mei.wantLabels("/tags", "PROM", "Promo promo")
	mei.wantLabels("/channels", "", "短信")
	s.wantLabels("/tags", "pr", "Promo private pro promo")

	mei.edit(made.Code, change{Tags: &[]string{"夏季"}})
	mei.wantLabels("/tags", "", "夏季")
	wantText(t, "duan channels", s.shell.run(exitDone, "channels").stdout, "print", "短信")
	wantNoText(t, "duan tags", s.shell.run(exitDone, "tags", "P").stdout, "夏季")
}
