package e2e

import (
	"net/http"
	"testing"
)

func TestTheRestOfAChineseMessageIsNoPartOfTheCode(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for _, l := range []link{s.create(newLink{LongURL: example("a")}), s.create(aliased("春季/👨‍👩‍👧"))} {
		for _, rest := range []string{"，拒收请回复R", "。详询10086", "【某某银行】", "（限时）", "　退订回T"} {
			s.wantRedirect(escape(l.Code+rest), l.LongURL)
		}
		s.wantStatus(escape(l.Code+"拒收，请回复R"), http.StatusNotFound)
	}
}

func TestAVisitToWWWMeansTheDomainUnlessThatIsOneItself(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.create(aliased("sale"))
	add := func(host string) {
		s.mustCall(http.MethodPost, "/domains", `{"host":"`+host+`"}`)
		s.mustCall(http.MethodPost, "/links", `{"alias":"sale","domain":"`+host+`","longURL":"`+example(host)+`"}`)
	}
	www := s.main
	www.endpoint = www.named("WWW.go.example")
	add("go.example")
	must(t, www.reaches("sale", example("go.example")))
	s.wantCallRefused(http.MethodGet, "/links/sale?domain=www.go.example", "", http.StatusUnprocessableEntity, "invalid-field")
	add("www.go.example")
	must(t, www.reaches("sale", example("www.go.example")))
}

func TestABanByCodeTakesALinkAsPeoplePasteIt(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--base-url", "https://s.example")
	s.create(aliased("sale"))
	for _, pasted := range []string{
		"s.example/sale", "/sale", "sale+", "https://s.example/sale+", " SALE/ ", "sale?utm_source=x", "%73ale",
		"https://s.example/sale，拒收请回复R",
	} {
		t.Log(pasted)
		lift := s.addBan(ban{Code: pasted})
		s.wantStatus("sale", http.StatusGone)
		lift()
		s.wantStatus("sale", http.StatusFound)
	}
}

func TestABanThatStopsNothingOrEverythingComesWithAWarning(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.create(aliased("sale"))
	wantText(t, "an unused code", s.shell.run(exitDone, "ban", "add", "--code", "sael").stderr, `no link has the code "sael"`)
	s.wantRefused(aliased("sael"), http.StatusForbidden, "banned")
	for _, host := range []string{"org", "com.cn", "github.io"} {
		wantText(t, host, s.shell.run(exitDone, "ban", "add", "--host", host).stderr, "many unrelated sites")
	}
	for _, flag := range []string{"--code=sale", "--host=bad.example"} {
		if warning := s.shell.run(exitDone, "ban", "add", flag).stderr; warning != "" {
			t.Errorf("%s gave %q", flag, warning)
		}
	}
}
