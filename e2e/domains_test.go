package e2e

import (
	"net/http"
	"testing"
)

func TestTheHostHeaderChoosesTheDomain(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--base-url", "https://s.example")
	s.shell.run(exitDone, "domain", "add", "Go.Example")
	usual := s.create(aliased("sale"))
	further := s.createLimited(limitedLink{newLink: newLink{LongURL: example("other"), Alias: "sale"}, Domain: "go.example"})
	if further.ShortURL != "https://go.example/sale" {
		t.Errorf("the short URL is %s", further.ShortURL)
	}
	s.create(aliased("only"))
	s.restart()
	for _, v := range s.listeners() {
		for host, want := range map[string]link{"s.example": usual, "unknown.example": usual, "go.example": further, "GO.example.:8080": further} {
			must(t, v.at(host).follows(want))
			preview := v.at(host).get("SALE+", http.StatusOK).body
			wantText(t, "the preview", preview, want.ShortURL)
			wantNoText(t, "the preview", preview, "unknown.example")
		}
		v.at("go.example").get("only", http.StatusNotFound)
	}
	misnamed := s.client
	misnamed.endpoint = s.named("unknown.example")
	if got := misnamed.create(aliased("new")).ShortURL; got != "https://s.example/new" {
		t.Errorf("a create with an unknown Host gave %s", got)
	}
	s.wantRefused(newLink{LongURL: further.ShortURL}, http.StatusUnprocessableEntity, "invalid-url")

	s.addBan(ban{Code: "sale", Domain: "go.example"})
	s.public.at("go.example").get("sale", http.StatusGone)
	s.wantRedirect("sale", usual.LongURL)
}

func TestOnlyADomainWithoutLinksCanBeRemoved(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	used, idle := someDomain(place{server: s}, "used"), someDomain(place{server: s}, "idle")
	s.shell.run(exitDone, "shorten", example(1), "--domain", used)
	wantText(t, "the refusal", s.shell.run(exitFailed, "domain", "remove", used).stderr, "has links")
	s.shell.run(exitDone, "domain", "remove", idle)
	wantText(t, "the refusal", s.shell.run(exitFailed, "shorten", example(1), "--domain", idle).stderr, "duan domain add")
}
