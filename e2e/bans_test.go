package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestABanStopsHotLinksAndNewOnesUntilItIsLifted(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for _, c := range []struct {
		ban             ban
		covered, spared string
	}{
		{ban{Host: "BAD.example."},
			"https://bad.example http://Bad.Example./x https://a.b.bad.example:8443/ https://ｂａｄ。example/",
			"https://notbad.example https://bad.example.org https://example.com/bad.example"},
		{ban{Host: "Bücher.example"}, "https://xn--bcher-kva.example https://www.BÜCHER.example", "https://bucher.example"},
		{ban{Host: "xn--fa-hia.example"}, "https://faß.example", "https://fass.example"},
		{ban{Host: "0xC0.0.2.1"},
			"http://192.0.2.1 http://3221225985 http://0300.0.02.01 http://0xc0000201 http://192.0.513 http://192.0.2.1./ http://[::ffff:c000:201]/",
			"http://192.0.2.10 http://192.0.2.1.example"},
		{ban{Host: "2001:db8::1"}, "http://[2001:DB8:0:0:0:0:0:0001]:81/", "http://[2001:db8::10]/"},
		{ban{URL: "https://pages.example/~evil/"},
			"http://pages.example/~evil/a https://PAGES.example.:443/~evil/ http://pages.example:080/~evil/ https://pages.example/a/../~evil/ " +
				`https://pages.example/a/%2E%2e/./%7e%65vil/ https://pages.example/~evil\a`,
			"https://pages.example/~evil https://pages.example/~EVIL/ https://pages.example:8443/~evil/ https://www.pages.example/~evil/ " +
				"https://pages.example/~evil/../good https://pages.example/~evil%2F"},
		{ban{URL: "pages.example:8443/中"}, "http://pages.example:8443/%e4%b8%ad%e6%96%87", "https://pages.example/中"},
		{ban{URL: "whole.example"}, "https://whole.example https://whole.example?a", "https://whole.example.org"},
		{ban{URL: "tel:+1900"}, "tel:+19005550100", "tel:+18005550100"},
	} {
		var hot []link
		for _, longURL := range strings.Fields(c.covered) {
			l := s.create(newLink{LongURL: longURL, Reuse: new(false)})
			s.wantRedirect(l.Code, l.LongURL)
			hot = append(hot, l)
		}
		lift := s.addBan(c.ban)
		for _, l := range hot {
			s.wantStatus(l.Code, http.StatusGone)
			s.wantStatus(l.Code+"+", http.StatusGone)
			s.wantLinkStatus(l.Code, "banned")
			s.wantRefused(newLink{LongURL: l.LongURL}, http.StatusForbidden, "banned")
		}
		for _, longURL := range strings.Fields(c.spared) {
			l := s.create(newLink{LongURL: longURL})
			s.wantRedirect(l.Code, l.LongURL)
		}
		lift()
		for _, l := range hot {
			s.wantRedirect(l.Code, l.LongURL)
		}
	}
}

func TestAPrefixBanSeesTheForwardedQuery(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.create(newLink{LongURL: example("out"), Alias: "out", ForwardQuery: true})
	s.wantRedirect("out?to=evil", example("out?to=evil"))
	s.addBan(ban{URL: example("out?to=evil")})
	for _, path := range []string{"out?to=evil", "out?t%6F=%65vil&a", "out+?to=evil"} {
		s.wantStatus(path, http.StatusGone)
	}
	s.wantRedirect("out?to=good", example("out?to=good"))
}

func TestACodeBanCoversOneLinkAndEndsItsReuse(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	request := newLink{LongURL: example("a")}
	first := s.create(request)
	s.wantReused(request, first)
	s.wantRedirect(first.Code, first.LongURL)
	s.shell.run(exitDone, "ban", "add", "--code", first.ShortURL)
	s.wantStatus(first.Code, http.StatusGone)
	second := s.create(request)
	s.shell.run(exitDone, "ban", "remove", "--code", first.Code)
	s.wantRedirect(first.Code, first.LongURL)
	if again := post[link](s.client, "/links", request); again.Code != first.Code && again.Code != second.Code {
		t.Errorf("with both links active again, the request made a third, %s", again.Code)
	}

	s.create(aliased("Sale"))
	s.addBan(ban{Code: "SALE"})
	s.wantStatus("Sale", http.StatusGone)
	s.wantStatus("sale.", http.StatusGone)
	s.addBan(ban{Code: "unborn"})
	s.wantRefused(aliased("unborn"), http.StatusForbidden, "banned")
}

func TestAUserBanCoversTheirLinksAcrossARestart(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	mei, request := s.addUser("mei", "member"), newLink{LongURL: example("a")}
	hers, his := mei.create(request), s.create(request)
	s.wantRedirect(hers.Code, hers.LongURL)
	s.addBan(ban{User: "mei"})
	s.wantStatus(hers.Code, http.StatusGone)
	s.restart()
	mei = s.withKey(mei.key)
	s.wantStatus(hers.Code, http.StatusGone)
	s.wantRedirect(his.Code, his.LongURL)
	mei.wantRefused(request, http.StatusForbidden, "banned")
	s.shell.run(exitDone, "ban", "remove", "--user", "mei")
	mei.wantReused(request, hers)
}

func TestBansLoadFromAListOrAHostsFile(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	var list strings.Builder
	list.WriteString("\ufeff# A list\r\n127.0.0.1 localhost\r\n::1 ip6-localhost\r0.0.0.0\tone.example two.example # why\n\ncom\nnot a host\n")
	for i := range 2500 {
		fmt.Fprintf(&list, "host%d.example\n", i)
	}
	printed := s.shell.run(exitFailed, "ban", "add", "--file", s.shell.file("hosts", list.String()))
	wantText(t, "the output", printed.stdout+printed.stderr, "Banned 2,502 hosts", "line 6:", "line 7:", "2 hosts could not")
	if n := len(s.shell.run(exitDone, "ban", "list", "--limit", "0", "--json").lines()); n != 2502 {
		t.Errorf("%d bans are listed, want 2502", n)
	}
	for _, host := range []string{"two.example", "host2499.example"} {
		s.wantRefused(newLink{LongURL: "https://" + host}, http.StatusForbidden, "banned")
	}
	s.create(aliased("spared"))
	wantText(t, "the refusal", s.shell.run(exitFailed, "ban", "add", "--file", s.shell.file("empty", "")).stderr, "names no host")
}
