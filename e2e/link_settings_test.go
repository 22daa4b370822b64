package e2e

import (
	"cmp"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	model "duan/internal/link"
)

// settingSample is a value for one of a link's settings.
type settingSample struct {
	json string
	flag string
	// editFlag is set if `duan edit` has another flag for it than `duan shorten`.
	editFlag string
	// limits is set if the setting turns some visits away, or routes them.
	limits bool
}

const (
	sampleRules = `[{"name":"甲;=1","longURL":"https://example.com/a","systems":["iOS"],"query":{"a":"b"},` +
		`"until":"2999-01-31T18:00:00Z","percent":12.5}]`
	sampleCard = `{"title":"春季, \"a\"","description":"=1","image":"https://example.com/a.png"}`
)

// settingSamples needs an entry for each field of link.Settings, by its JSON name.
var settingSamples = map[string]settingSample{
	"title":        {json: `"春季"`, flag: "--title=春季"},
	"tags":         {json: `["a","b"]`, flag: "--tags=a,b"},
	"redirect":     {json: `307`, flag: "--redirect=307"},
	"forwardQuery": {json: `true`, flag: "--forward-query"},
	"expiresAt":    {json: `"2999-01-31T18:00:00Z"`, flag: "--expires-at=2999-01-31T18:00:00Z", limits: true},
	"maxVisits":    {json: `5`, flag: "--max-visits=5", limits: true},
	"visitRate":    {json: `"9/s"`, flag: "--visit-rate=9/s", limits: true},
	"externalID":   {json: `"-007"`, flag: "--external-id=-007", editFlag: "--set-external-id=-007"},
	"metadata":     {json: `{"城市":"a, \"b\";=1 "}`, flag: `--metadata=城市=a, "b";=1 `},

	"rules":         {json: sampleRules, flag: "--rules=" + sampleRules, limits: true},
	"fallbackURL":   {json: `"https://example.com/over;=1"`, flag: "--fallback-url=example.com/over;=1", limits: true},
	"startsAt":      {json: `"2999-01-31T18:00:00.5Z"`, flag: "--starts-at=2999-01-31T18:00:00.5Z", limits: true},
	"openInBrowser": {json: `true`, flag: "--open-in-browser", limits: true},
	"card":          {json: sampleCard, flag: "--card=" + sampleCard, limits: true},
	"clickIDParam":  {json: `"click_id"`, flag: "--click-id-param=click_id", limits: true},
}

// setting is one field of link.Settings, with its sample.
type setting struct {
	settingSample
	name string
}

func allSettings(t *testing.T) []setting {
	var all []setting
	for field := range reflect.TypeFor[model.Settings]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		sample, found := settingSamples[name]
		if !found {
			t.Fatalf("settingSamples lacks %q", name)
		}
		all = append(all, setting{settingSample: sample, name: name})
	}
	return all
}

func (f setting) member() string { return `"` + f.name + `":` + f.json }

func (f setting) request() string {
	return `{"longURL":"` + example(f.name) + `",` + f.member() + `}`
}

// wantSetting reads a link from the store, and checks that it has the sample.
func (s *server) wantSetting(how, code string, f setting) {
	s.t.Helper()
	got := fetch[map[string]json.RawMessage](s.client, linkPath(code))[f.name]
	if string(got) != f.json {
		s.t.Errorf("after %s, %s is %s, want %s", how, f.name, got, f.json)
	}
}

func TestEachSettingAloneIsStoredReusedAndExported(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	create := func(body string) string {
		return decode[link](t, s.mustCall(http.MethodPost, "/links", body).body).Code
	}
	settings := allSettings(t)
	made := make([]string, len(settings))
	for i, f := range settings {
		plain := s.create(newLink{LongURL: example(f.name)})
		made[i] = create(f.request())
		s.wantSetting("a create", made[i], f)
		if made[i] == plain.Code {
			t.Errorf("a request with %s was given the link without it", f.name)
		}
		// A limit on visits is each recipient's own, so such links are never shared.
		if reused := create(f.request()) == made[i]; reused == (f.name == "maxVisits") {
			t.Errorf("with %s, reused is %t", f.name, reused)
		}
		s.mustCall(http.MethodPatch, linkPath(plain.Code), "{"+f.member()+"}")
		s.wantSetting("an edit", plain.Code, f)
	}
	for _, format := range []string{"jsonl", "csv"} {
		other := startServer(t)
		other.shell.run(exitDone, "import", other.shell.file("links."+format, s.exported("--format", format)))
		for i, f := range settings {
			other.wantSetting("an import of "+format, made[i], f)
		}
	}
}

func TestEachSettingHasAFlagOnShortenAndEdit(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	for _, f := range allSettings(t) {
		made := decode[link](t, s.shell.run(exitDone, "shorten", "--json", f.flag, example(f.name)).stdout)
		s.wantSetting("duan shorten", made.Code, f)
		plain := s.create(newLink{LongURL: example(f.name)})
		s.shell.run(exitDone, "edit", plain.Code, cmp.Or(f.editFlag, f.flag))
		s.wantSetting("duan edit", plain.Code, f)
	}
}

// The visit path enforces limits only on the links that say that they have one,
// and the same answer keeps them from being permanent.
func TestEachSettingThatTurnsVisitsAwayRulesOutAPermanentRedirect(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--redirect", "301")
	for _, f := range allSettings(t) {
		made := decode[link](t, s.mustCall(http.MethodPost, "/links", f.request()).body)
		if temporary := made.Redirect == http.StatusFound; temporary != f.limits {
			t.Errorf("with %s the redirect is %d", f.name, made.Redirect)
		}
	}
}

func TestAnExportHasTheCampaignAndInCSVTheTimesOfClicks(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	made := decode[link](t, s.shell.run(exitDone, "shorten", "--json", "--campaign", "=春季", example("sale")).stdout)
	s.wantRedirect(made.Code, made.LongURL)
	s.restart()
	view := fetch[model.View](s.client, linkPath(made.Code))
	rows := csvRows(t, s.exported("--format", "csv"))
	for heading, at := range map[string]time.Time{"first_click": view.FirstClickAt, "last_click": view.LastClickAt} {
		if got := rows[1][slices.Index(rows[0], heading)]; at.IsZero() || got != at.Format(time.RFC3339) {
			t.Errorf("%s is %q, want %v", heading, got, at)
		}
	}
	campaign := setting{name: "campaign", settingSample: settingSample{json: `"=春季"`}}
	for _, format := range []string{"jsonl", "csv"} {
		other := startServer(t)
		other.shell.run(exitDone, "import", other.shell.file("links."+format, s.exported("--format", format)))
		other.wantSetting("an import of "+format, made.Code, campaign)
	}
}
