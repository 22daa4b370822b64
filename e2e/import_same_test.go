package e2e

import (
	"net/http"
	"testing"
)

func TestAChainGivesTheSameLinkWhetherItsEndIsStoredOrInTheFile(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--base-url", "https://s.example")
	const header = "code,url,expires\n"
	s.shell.run(exitDone, "import", s.shell.file("1.csv", header+"end,"+example("end")+",2099-01-02\nnear,https://s.example/end,\n"))
	s.shell.run(exitDone, "import", s.shell.file("2.csv", header+"far,https://s.example/hop,\nhop,https://s.example/END,\n"))
	for _, code := range []string{"near", "far", "hop"} {
		s.wantRedirect(code, example("end"))
		wantText(t, code, s.mustCall(http.MethodGet, "/links/"+code, "").body, `"expiresAt":"2099-01-0`)
	}
}

func TestAnImportKeepsTheTimesOfClicksAndRulesOnCountries(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const kept = `"firstClickAt":"2020-01-02T03:04:05Z","lastClickAt":"2021-01-02T03:04:05Z"`
	line := `{"code":"a","longURL":"` + example("a") + `","clicks":2,"exactCase":false,` + kept +
		`,"rules":[{"name":"de","longURL":"` + example("de") + `","countries":["DE"]}]}`
	s.shell.run(exitDone, "import", s.shell.file("links.jsonl", line))
	wantText(t, "the export", s.exported(), kept, `"countries":["DE"]`)
}
