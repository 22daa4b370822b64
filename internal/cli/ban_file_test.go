package cli

import (
	"slices"
	"testing"
)

func TestOnlyWholeHostsOfAListAreBanned(t *testing.T) {
	for line, want := range map[string][]string{
		"scam.example":                      {"scam.example"},
		"scam.example # why":                {"scam.example"},
		"0.0.0.0 a.example b.example\t#why": {"a.example", "b.example"},
		" ||scam.example^ ":                 {"scam.example"},
		"# a.example":                       nil,
		"! Title: a.example":                nil,
		"[Adblock Plus 2.0]":                nil,
	} {
		got := hostsOf(line)
		if !slices.Equal(got, want) || len(got) > 0 && checkListedHost(got[0]) != nil {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

func TestARuleThatBlocksLessThanAHostIsReported(t *testing.T) {
	for _, line := range []string{
		"news.example##.sponsored", "shop.example###promo", "news.example#@#.ad", "news.example#?#div:has(> a)",
		"news.example$$script", "||news.example^$third-party", "||news.example/ads^", "@@||good.example^",
		"||*.com^", "||com^", "*.com",
	} {
		if got := hostsOf(line); len(got) != 1 || checkListedHost(got[0]) == nil {
			t.Errorf("%q gives %q, and no report", line, got)
		}
	}
}

func TestAURLInAListIsBannedAsAURL(t *testing.T) {
	const url = "http://pages.example/~x/verify.html?to=a@b#c"
	words := hostsOf(url + " # why")
	if ban, err := banOf(words[0]); err != nil || ban.URL != url || ban.Host != "" {
		t.Errorf("the ban is %+v, %v", ban, err)
	}
}
