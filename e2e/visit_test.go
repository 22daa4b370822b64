package e2e

import (
	"net/http"
	"strings"
	"testing"
)

func TestOnlyPermanentRedirectsMayBeCached(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const never, day = "private, no-store", "public, max-age=86400"
	for status, want := range map[int]string{301: day, 302: never, 307: never, 308: day} {
		l := s.create(newLink{LongURL: example(status), Redirect: status})
		for _, v := range s.listeners() {
			if h := v.get(l.Code, status).header; h.Get("Cache-Control") != want || h.Get("Location") != l.LongURL {
				t.Errorf("a %d has the headers %v", status, h)
			}
		}
	}
}

func TestLookUpForgivesWhatMessagesAttach(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	generated, named := s.create(newLink{LongURL: example(1)}), s.create(newLink{LongURL: example(2), Alias: "Docs/Été"})
	for _, tail := range []string{"/", ".", ",", ";", ":", "!", "%3F", ")", "%20", ").", "/%20", escape("。"), escape("，"), escape("！）"), "。"} {
		s.wantRedirect(generated.Code+tail, generated.LongURL)
		s.wantRedirect(escape(named.Code)+tail, named.LongURL)
		s.wantRedirect(escape("dOCS/éTÉ")+tail, named.LongURL)
	}
	for _, miss := range []string{generated.Code + "x", generated.Code + "/x", generated.Code[:6], "Docs", "Docs/Ete", "%FF", "%00", "..."} {
		s.wantStatus(miss, http.StatusNotFound)
	}
	// Only aliases are matched regardless of case.
	for _, recased := range []string{strings.ToUpper(generated.Code), strings.ToLower(generated.Code)} {
		if recased != generated.Code {
			s.wantStatus(recased, http.StatusNotFound)
		}
	}
}

func TestMissIsNotRemembered(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.wantStatus("soon", http.StatusNotFound)
	s.wantStatus("SOON", http.StatusNotFound)
	l := s.create(newLink{LongURL: example(1), Alias: "soon"})
	s.wantRedirect("soon", l.LongURL)
	s.wantRedirect("SOON", l.LongURL)
}

func TestQueryIsForwardedRawAndOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const query = "b=%2f+x&b=[1]&c=100%"
	for destination, want := range map[string]string{
		"https://example.com/p":         "https://example.com/p?" + query,
		"https://example.com/p?":        "https://example.com/p?" + query,
		"https://example.com/p?a=1#top": "https://example.com/p?a=1&" + query + "#top",
		"https://example.com/p#x?y":     "https://example.com/p?" + query + "#x?y",
	} {
		forwarding, plain := s.create(newLink{LongURL: destination, ForwardQuery: true}), s.create(newLink{LongURL: destination})
		s.wantRedirect(forwarding.Code+"?"+query, want)
		s.wantRedirect(forwarding.Code, destination)
		s.wantRedirect(plain.Code+"?"+query, destination)
	}
}

func TestOnlyRealVisitsAreCounted(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	l := s.create(newLink{LongURL: example(1), Alias: "counted"})
	for _, v := range s.listeners() {
		if resp := v.do(v.request(http.MethodHead, l.Code)); resp.status != http.StatusFound || resp.header.Get("Location") != l.LongURL {
			t.Errorf("HEAD gave %v", resp)
		}
		for name, value := range map[string]string{"Sec-Purpose": "prefetch;prerender", "Purpose": "prefetch", "X-Moz": "prefetch"} {
			prefetch := v.request(http.MethodGet, l.Code)
			prefetch.header.Set(name, value)
			v.do(prefetch)
		}
		v.do(v.request(http.MethodDelete, l.Code))
		must(t, v.reaches("counted", l.LongURL))
		must(t, v.reaches("COUNTED.", l.LongURL))
		for _, agent := range []string{crawler, "curl/8.5.0", ""} {
			must(t, v.as(agent).follows(l))
		}
	}
	want := total{Clicks: 4, Bots: 6}
	s.awaitTotal(l.Code, want)
	s.edit(l.Code, change{Disabled: new(true)})
	s.wantStatus(l.Code, http.StatusGone)
	s.restart()
	s.wantTotal(l.Code, want)
}

func TestErrorPagesArePlainAndRevealNothing(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	l := s.create(newLink{LongURL: example("hidden")})
	s.edit(l.Code, change{Disabled: new(true)})
	for path, status := range map[string]int{escape("<b>absent"): http.StatusNotFound, l.Code: http.StatusGone} {
		for _, v := range s.listeners() {
			resp := v.get(path, status)
			wantText(t, "the content type", resp.header.Get("Content-Type"), "text/html")
			wantText(t, "Cache-Control", resp.header.Get("Cache-Control"), "no-store")
			wantText(t, "the page", resp.body, "<title>")
			wantNoText(t, "the answer", resp.body+resp.header.Get("Location"), "<b>absent", l.LongURL)
		}
	}
}

func TestHeadersMayBeLargeButAreBounded(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	l := s.create(newLink{LongURL: example(1)})
	for _, v := range s.listeners() {
		r := v.request(http.MethodGet, l.Code)
		r.header.Set("Cookie", strings.Repeat("c", 60<<10))
		if resp := v.do(r); resp.status != http.StatusFound {
			t.Errorf("60 KiB of headers gave %v", resp)
		}
		// The server may hang up before the client has read its answer.
		r.header.Set("Cookie", strings.Repeat("c", 80<<10))
		if resp, err := v.send(r); err == nil && resp.status != http.StatusRequestHeaderFieldsTooLarge {
			t.Errorf("80 KiB of headers gave %v", resp)
		}
		must(t, v.follows(l))
	}
}

func TestBasePathHoldsLinksAndCanChange(t *testing.T) {
	t.Parallel()
	s := newServer(t, "--base-url", "https://example.org/go/to/")
	s.basePath = "/go/to"
	s.start()
	l := s.create(newLink{LongURL: "https://example.org/elsewhere"})
	if want := "https://example.org/go/to/" + l.Code; l.ShortURL != want {
		t.Errorf("the short URL is %s, want %s", l.ShortURL, want)
	}
	s.wantRedirect(l.Code, l.LongURL)
	s.wantRefused(newLink{LongURL: l.ShortURL}, http.StatusUnprocessableEntity, "invalid-url")
	wantText(t, "expand", s.shell.run(exitDone, "expand", l.ShortURL).stdout, l.LongURL)
	for _, v := range s.listeners() {
		v.basePath = ""
		v.get("go/to"+l.Code, http.StatusNotFound)
		v.get("other/"+l.Code, http.StatusNotFound)
	}

	s.flags, s.basePath = []string{"--base-url", "https://go.example"}, ""
	s.restart()
	s.wantRedirect(l.Code, l.LongURL)
	if got, want := s.get(l.Code).ShortURL, "https://go.example/"+l.Code; got != want {
		t.Errorf("the short URL is now %s, want %s", got, want)
	}
}
