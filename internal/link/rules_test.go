package link

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"duan/internal/lib/fault"
)

// modelRule is a rule as an owner would write it, with its slice in hundredths of a percent.
type modelRule struct {
	Rule
	hundredths int
}

// modelVisit is a visit with nothing encoded.
type modelVisit struct {
	Facts
	query url.Values
}

// modelChoice follows docs/routing.md word for word, and returns the name of the rule.
func modelChoice(rules []modelRule, v modelVisit) string {
	oneOf := func(names []string, name string) bool {
		return len(names) == 0 || strings.Contains(strings.ToLower(","+strings.Join(names, ",")+","), strings.ToLower(","+name+","))
	}
	sliceOf, left := "", v.Slot
	for _, r := range rules {
		if left -= r.hundredths; left < 0 && sliceOf == "" {
			sliceOf = r.Name
		}
	}
	for _, r := range rules {
		holds := []bool{
			oneOf(r.Systems, v.System), oneOf(r.Devices, v.Device), oneOf(r.Browsers, v.Browser), oneOf(r.Countries, v.Country),
			oneOf(r.Languages, v.Language) || oneOf(r.Languages, strings.Split(v.Language, "-")[0]),
			r.From.IsZero() || v.Time.Unix() >= r.From.Unix(),
			r.Until.IsZero() || v.Time.Unix() < r.Until.Unix(),
			r.hundredths == 0 || sliceOf == r.Name,
		}
		for name, value := range r.Query {
			holds = append(holds, slices.Contains(v.query[name], value))
		}
		if !slices.Contains(holds, false) {
			return r.Name
		}
	}
	return DefaultRule
}

// Few values, so that rules and visits meet often.
var (
	someSystems   = []string{"iOS", "Android", "macOS", Unknown}
	someDevices   = []string{"mobile", "desktop"}
	someBrowsers  = []string{"Opera", "Opera Mini", "WeChat"}
	someCountries = []string{"CN", "DE", Unknown}
	someLanguages = []string{"zh", "zh-TW", "zh-CN", "en", "en-GB", "fi", "fil"}
	someTexts     = []string{"a", "A", "a b", "海报", "&=%+"}
	noon          = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
)

type dice struct{ *rand.Rand }

func (d dice) one(values []string) string { return values[d.IntN(len(values))] }

func (d dice) inAnyCase(text string) string {
	return d.one([]string{text, strings.ToLower(text), strings.ToUpper(text)})
}

func (d dice) rarely() bool { return d.IntN(5) == 0 }

func (d dice) names(values []string) (names []string) {
	for more := d.rarely(); more; more = d.IntN(2) == 0 {
		names = append(names, d.inAnyCase(d.one(values)))
	}
	return names
}

func (d dice) rules() (rules []modelRule) {
	left := Slots
	for count := d.IntN(8); len(rules) < count; {
		r := modelRule{Rule: Rule{
			Name: fmt.Sprint("rule ", len(rules)), LongURL: "https://example.com/",
			Systems: d.names(someSystems), Devices: d.names(someDevices), Browsers: d.names(someBrowsers),
			Countries: d.names(someCountries), Languages: d.names(someLanguages), Query: Query{},
		}}
		for d.rarely() {
			r.Query[d.one(someTexts)] = d.one(append(someTexts, ""))
		}
		if d.rarely() {
			r.From = noon.Add(-time.Duration(d.IntN(2)) * time.Second)
		}
		if d.rarely() {
			r.Until = noon.Add(time.Duration(1+d.IntN(2)) * time.Second).In(time.FixedZone("", 8*3600))
		}
		if left > 0 && d.IntN(3) == 0 {
			r.hundredths = 1 + d.IntN(left)
			r.Percent = new(float64(r.hundredths) / 100)
			left -= r.hundredths
		}
		if r.Values() > 0 {
			rules = append(rules, r)
		}
	}
	return rules
}

func (d dice) visit(rules []modelRule) modelVisit {
	v := modelVisit{query: url.Values{}, Facts: Facts{
		System: d.one(someSystems), Device: d.one(someDevices), Browser: d.one(someBrowsers), Country: d.one(someCountries),
		Language: d.inAnyCase(d.one(append(someLanguages, ""))), Time: noon.Add(time.Duration(d.IntN(5)-2) * time.Second),
	}}
	for range d.IntN(12) {
		v.query.Add(d.one(someTexts), d.one(append(someTexts, "")))
	}
	v.Query = v.query.Encode()
	// Slots at the edges of slices tell the most.
	for _, r := range rules[:d.IntN(len(rules)+1)] {
		v.Slot += r.hundredths
	}
	v.Slot = min(max(v.Slot-d.IntN(2), 0), Slots-1)
	return v
}

// stored returns rules as a node reads them back from the store.
func stored(t *testing.T, model []modelRule) Rules {
	var rules Rules
	for _, r := range model {
		rules = append(rules, r.Rule)
	}
	l := Link{LongURL: "https://example.com/"}
	if err := l.Set(Settings{Rules: rules}, 302); err != nil {
		t.Fatalf("%+v is refused: %v", rules, err)
	}
	data, err := json.Marshal(l.Options)
	if err != nil {
		t.Fatal(err)
	}
	var read Options
	if err := json.Unmarshal(data, &read); err != nil || !SameRoutes(&read, &l.Options) {
		t.Fatalf("%s is read back as %+v: %v", data, read.Routing, err)
	}
	return read.Routes().Rules
}

func nameOf(rule *Rule) string {
	if rule == nil {
		return DefaultRule
	}
	return rule.Name
}

func TestRulesChooseAsAPlainModelDoes(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(1, 1))}
	chosen := map[string]int{}
	for range 400 {
		model := d.rules()
		rules := stored(t, model)
		for range 15 {
			v := d.visit(model)
			got, want := nameOf(rules.Choose(&v.Facts)), modelChoice(model, v)
			if got != want {
				t.Fatalf("%+v went by %q, want %q, under %+v", v.Facts, got, want, model)
			}
			chosen[got]++
		}
	}
	if chosen[DefaultRule] < 500 || chosen["rule 0"] < 500 || chosen["rule 4"] < 20 {
		t.Errorf("the visits tried too little: %v", chosen)
	}
}

func TestSharesAreWhatAllSlotsGet(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(2, 2))}
	for range 40 {
		model := d.rules()
		rules, v := stored(t, model), d.visit(model)
		got, want := map[string]int{}, map[string]int{}
		for _, share := range rules.Shares(v.Facts) {
			got[nameOf(share.Rule)] = share.Slots
		}
		for v.Slot = 0; v.Slot < Slots; v.Slot++ {
			want[nameOf(rules.Choose(&v.Facts))]++
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got %v, want %v, under %+v", got, want, model)
		}
	}
}

func TestTheFirstLanguageIsTheOneMostWanted(t *testing.T) {
	for header, want := range map[string]string{
		"": "", "de": "de", "zh-TW,zh;q=0.9,en;q=0.8": "zh-TW", " fr ; q=1.0, en": "fr", ",ja": "ja",
		"en;q=0.5,ja;q=0.9,ko;q=0.9": "ja", "en;q=0.5, ja": "ja", "en;q=0": "", "en;q=x,de;q=0.1": "de",
	} {
		if got := FirstLanguage(header); got != want {
			t.Errorf("%q gives %q, want %q", header, got, want)
		}
	}
	if !coversLanguage("zh-TW", "zh-Hant-TW") || coversLanguage("zh-Hant-TW", "zh-TW") {
		t.Error("a tag must cover those that add a script, and no others")
	}
}

func TestABadRuleIsRefusedWithItsNumberAndCause(t *testing.T) {
	for members, want := range map[string]fault.Name{
		`"name":"","percent":1`:          "rule-without-name",
		`"name":"Default","percent":1`:   "rule-without-name",
		`"name":" first ","percent":1`:   "rule-name-repeated",
		`"name":"a\nb","percent":1`:      "text-has-control",
		`"query":{}`:                     "rule-without-condition",
		`"systems":[]`:                   "empty-condition",
		`"systems":["iPhone"]`:           "unknown-choice",
		`"devices":["phone"]`:            "unknown-choice",
		`"browsers":[""]`:                "unknown-choice",
		`"countries":["UK"]`:             "unknown-country",
		`"countries":["EU"]`:             "unknown-country",
		`"countries":["XX"]`:             "unknown-country",
		`"countries":["DEU"]`:            "unknown-country",
		`"languages":["jp"]`:             "unknown-language",
		`"languages":["Chinese"]`:        "unknown-language",
		`"languages":["und"]`:            "unknown-language",
		`"languages":["*"]`:              "unknown-language",
		`"query":{"":"a"}`:               "bad-rule-query",
		`"percent":0,"systems":["iOS"]`:  "bad-percent",
		`"percent":-5`:                   "bad-percent",
		`"percent":0.001`:                "bad-percent",
		`"percent":1e300`:                "bad-percent",
		`"percent":40.01`:                "slices-over-all",
		`"until":"1970-01-01T00:00:00Z"`: "time-out-of-range",
		`"from":"2030-01-01T08:00:00+08:00","until":"2030-01-01T00:00:00Z"`: "until-not-after-from",
	} {
		var rules Rules
		if err := json.Unmarshal([]byte(`[{"name":"first","percent":60},{"name":"second",`+members+`}]`), &rules); err != nil {
			t.Fatal(err)
		}
		_, err := rules.Clean()
		if !errBadRule.Is(err) {
			t.Errorf("%s gave %v", members, err)
			continue
		}
		if values := fault.Explain(err).Values(); values[0].Text != "2" || values[1].Inner.Cause() != want {
			t.Errorf("%s gave %q, want rule 2 and %s", members, err, want)
		}
	}
}

func TestChoosingAmongRulesAllocatesNothing(t *testing.T) {
	rules := Rules{
		{Systems: []string{"iOS"}}, {Languages: []string{"zh-TW"}}, {Query: Query{"a": "b"}}, {Until: noon}, {Percent: new(1.0)},
	}
	allocations := testing.AllocsPerRun(10, func() {
		facts := Facts{Language: FirstLanguage("zh-CN;q=0.9,en;q=0.8"), Query: "a=c&d", Time: noon, Slot: 100}
		if rule := rules.Choose(&facts); rule != nil {
			t.Errorf("%+v holds", rule)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
