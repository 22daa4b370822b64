package e2e

import (
	"net/http"
	"strings"
	"testing"
)

func (v visitor) at(host string) visitor {
	v.endpoint = v.named(host)
	return v
}

func TestEachDomainChoosesWhereItsRootAndUnknownCodesLead(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--base-url", "https://s.example", "--not-found-url", example("lost"))
	s.shell.run(exitDone, "domain", "add", "plain.example")
	s.shell.run(exitDone, "domain", "add", "go.example", "--home-url", "Shop.Example/首页")
	s.shell.run(exitDone, "domain", "edit", "go.example", "--not-found-url", "https://go.example/")
	s.edit(s.create(aliased("off")).Code, change{Disabled: new(true)})
	s.restart()
	const home = "https://shop.example/%E9%A6%96%E9%A1%B5"
	wantText(t, "the list", s.shell.run(exitDone, "domain", "list").stdout, home, "https://go.example/")
	for _, v := range s.listeners() {
		must(t, v.reaches("nothing", example("lost")))
		must(t, v.at("plain.example").reaches("nothing", example("lost")))
		must(t, v.at("go.example").reaches("nothing", "https://go.example/"))
		must(t, v.at("www.go.example").reaches("", home))
		v.get("off", http.StatusGone)
		for _, path := range []string{"nothing+", "favicon.ico", ".well-known/assetlinks.json"} {
			v.get(path, http.StatusNotFound)
		}
	}
	s.public.get("", http.StatusNotFound)
	wantText(t, "the audit log", s.mustCall(http.MethodGet, "/audit", "").body, "domain.edit", home)

	s.mustCall(http.MethodPatch, "/domains/go.example", `{"notFoundURL":null}`)
	must(t, s.public.at("go.example").reaches("nothing", example("lost")))
	must(t, s.public.at("go.example").reaches("", home))
	lift := s.addBan(ban{Host: "shop.example"})
	s.public.at("go.example").get("", http.StatusNotFound)
	lift()
	s.shell.run(exitDone, "domain", "edit", "go.example", "--home-url", "")
	s.public.at("go.example").get("", http.StatusNotFound)
}

func TestADomainsAddressesAreCheckedAndNeverLoop(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--base-url", "https://s.example", "--not-found-url", "https://alias.example/404")
	s.addBan(ban{Host: "bad.example"})
	for fields, want := range map[string]string{
		`"homeURL":"javascript:alert(1)"`:                            "scheme",
		`"homeURL":"https://a.example"`:                              "circle",
		`"homeURL":"http://s.example/?from=a"`:                       "circle",
		`"notFoundURL":"https://A.example./404"`:                     "circle",
		`"notFoundURL":"https://s.example/404"`:                      "circle",
		`"notFoundURL":"https://www.bad.example/"`:                   "banned",
		`"notFoundURL":"` + example(strings.Repeat("x", 2000)) + `"`: "2000",
	} {
		_, err := s.call(http.MethodPost, "/domains", `{"host":"a.example",`+fields+`}`)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s gave %v, want a refusal with %q", fields, err, want)
		}
	}
	s.wantCallRefused(http.MethodPatch, "/domains/a.example", `{"homeURL":null}`, http.StatusNotFound, "not-found")

	// No check of an address can see these loops, which run through hosts that were not added.
	s.public.at("alias.example").get("404", http.StatusNotFound)
	for from, to := range map[string]string{"a": "b", "b": "a"} {
		s.shell.run(exitDone, "domain", "add", from+".example",
			"--home-url", "www."+to+".example", "--not-found-url", "www."+to+".example/404")
	}
	must(t, s.public.at("a.example").reaches("nothing", "https://www.b.example/404"))
	s.public.at("www.b.example").get("404", http.StatusNotFound)
	s.public.at("www.b.example").get("", http.StatusNotFound)

	looping := newServer(t, "--base-url", "https://s.example", "--not-found-url", "https://s.example/404")
	wantText(t, "the refusal", looping.refusedStart(), "--not-found-url", "circle")
}

func TestAnUnreadableStoreNeverLeadsToTheNotFoundAddress(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--not-found-url", example("lost"))
	cold := s.create(aliased("cold"))
	s.restart()
	_, err := s.openStoreFile().ExecContext(t.Context(), "ALTER TABLE duan_links RENAME TO hidden")
	must(t, err)
	s.wantStatus(cold.Code, http.StatusServiceUnavailable)
}

func TestTheDashboardEditsADomainsAddresses(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	admin := s.signIn("admin")
	admin.post("admin/domains", "do=add&host=go.example&homeURL="+example("home"), http.StatusSeeOther)
	wantText(t, "the list", admin.get("admin/domains", http.StatusOK).body, example("home"), "?edit=go.example")
	const form = "admin/domains?edit=go.example"
	wantText(t, "the form", admin.get(form, http.StatusOK).body, `value="`+example("home")+`"`)
	refusal := admin.post(form, "do=edit&id=go.example&notFoundURL=nonsense", http.StatusUnprocessableEntity)
	wantText(t, "the refusal", refusal.body, `class="error" id="about-notFoundURL"`, `value="nonsense"`)
	admin.post(form, "do=edit&id=go.example&notFoundURL="+example("lost"), http.StatusSeeOther)
	must(t, s.main.at("go.example").reaches("", example("home")))
	must(t, s.main.at("go.example").reaches("nothing", example("lost")))
}
