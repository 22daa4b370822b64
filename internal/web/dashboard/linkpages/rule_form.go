package linkpages

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"duan/internal/link"
	"duan/internal/web/form"
)

const (
	// ruleCountField says how many rules the editor has sent.
	ruleCountField = "form.rules"
)

// ruleForm is a rule as the editor's fields hold it.
type ruleForm struct {
	Name, LongURL                  string
	Systems, Devices               []string
	Browsers, Countries, Languages string
	Query, From, Until, Percent    string
}

func ruleField(index int, name string) string { return "rule." + strconv.Itoa(index) + "." + name }

// startingPoints are the rules that a step adds.
var startingPoints = map[string][]ruleForm{
	"add":    {{}},
	"stores": {{Name: "App Store", Systems: []string{"iOS"}}, {Name: "Google Play", Systems: []string{"Android"}}},
	"languages": {
		{Name: "繁體中文", Languages: "zh-TW, zh-HK, zh-MO, zh-Hant"},
		{Name: "简体中文", Languages: "zh"},
		{Name: "English", Languages: "en"},
	},
	"test": {{Name: "B", Percent: "50"}},
}

// localField returns a time as a datetime-local field holds it.
func (rq *request) localField(t time.Time) string {
	switch {
	case t.IsZero():
		return ""
	case t.Second() != 0:
		return t.In(rq.Zone).Format(localTime + ":05")
	}
	return t.In(rq.Zone).Format(localTime)
}

// ticked returns the choices that are among names, in the order in which a browser sends them.
func ticked(choices, names []string) []string {
	return slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return !slices.Contains(names, choice) })
}

func (rq *request) ruleForms(rules link.Rules) []ruleForm {
	forms := make([]ruleForm, len(rules))
	for i, r := range rules {
		forms[i] = ruleForm{
			Name: r.Name, LongURL: link.Display(r.LongURL),
			Systems: ticked(link.Systems, r.Systems), Devices: ticked(link.Devices, r.Devices),
			Browsers: form.JoinList(r.Browsers), Countries: form.JoinList(r.Countries), Languages: form.JoinList(r.Languages),
			Query: joinQuery(r.Query), From: rq.localField(r.From), Until: rq.localField(r.Until),
		}
		if r.Percent != nil {
			forms[i].Percent = strconv.FormatFloat(*r.Percent, 'f', -1, 64)
		}
	}
	return forms
}

// typedRules returns the rules in the posted form. It reads one more than a link can
// have, so that too many are refused and not dropped.
func (rq *request) typedRules() []ruleForm {
	count, _ := strconv.Atoi(rq.PostForm.Get(ruleCountField)) // 0 if the form has no editor
	forms := make([]ruleForm, max(0, min(count, link.MaxRules+1)))
	for i := range forms {
		text := func(name string) string { return rq.Text(ruleField(i, name)) }
		forms[i] = ruleForm{
			Name: text("name"), LongURL: text("longURL"),
			Systems: rq.PostForm[ruleField(i, "systems")], Devices: rq.PostForm[ruleField(i, "devices")],
			Browsers: text("browsers"), Countries: text("countries"), Languages: text("languages"),
			Query: text("query"), From: text("from"), Until: text("until"), Percent: text("percent"),
		}
	}
	return forms
}

// afterStep returns the rules as one of the editor's buttons leaves them.
func afterStep(forms []ruleForm, step string) []ruleForm {
	verb, number, _ := strings.Cut(step, ".")
	index, err := strconv.Atoi(number)
	exists := err == nil && index >= 0 && index < len(forms)
	switch {
	case verb == "remove" && exists:
		return slices.Delete(forms, index, index+1)
	case verb == "up" && exists && index > 0:
		forms[index-1], forms[index] = forms[index], forms[index-1]
		return forms
	}
	forms = append(forms, startingPoints[verb]...)
	return forms[:min(len(forms), link.MaxRules)]
}

func (rq *request) readRules(forms []ruleForm) (link.Rules, error) {
	rules := make(link.Rules, len(forms))
	for i, form := range forms {
		var err error
		if rules[i], err = rq.readRule(form); err != nil {
			return nil, link.InRule(i, err)
		}
	}
	return rules, nil
}

func (rq *request) readRule(typed ruleForm) (rule link.Rule, err error) {
	rule = link.Rule{
		Name: typed.Name, LongURL: typed.LongURL, Systems: typed.Systems, Devices: typed.Devices,
		Browsers: form.SplitList(typed.Browsers), Countries: form.SplitList(typed.Countries), Languages: form.SplitList(typed.Languages),
	}
	if rule.Query, err = splitQuery(typed.Query); err != nil {
		return rule, err
	}
	if rule.From, err = link.ParseStart(typed.From, rq.Now()); err != nil {
		return rule, err
	}
	if rule.Until, err = link.ParseExpiry(typed.Until, rq.Now()); err != nil {
		return rule, err
	}
	if typed.Percent == "" {
		return rule, nil
	}
	percent, err := strconv.ParseFloat(typed.Percent, 64)
	if err != nil {
		return rule, errNotAPercent.New(typed.Percent)
	}
	rule.Percent = &percent
	return rule, nil
}

// queryEscaper escapes only what splitQuery would misread, so that Chinese stays readable.
var queryEscaper = strings.NewReplacer("%", "%25", "&", "%26", "=", "%3D", "+", "%2B", ";", "%3B", "?", "%3F", " ", "+")

func joinQuery(query link.Query) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(query)) {
		pairs = append(pairs, queryEscaper.Replace(name)+"="+queryEscaper.Replace(query[name]))
	}
	return strings.Join(pairs, "&")
}

func splitQuery(text string) (link.Query, error) {
	values, err := url.ParseQuery(strings.TrimPrefix(text, "?"))
	if err != nil {
		return nil, errNotAQuery.New(text)
	}
	query := link.Query{}
	for name, given := range values {
		if len(given) > 1 {
			return nil, errNotAQuery.New(text)
		}
		query[name] = given[0]
	}
	return query, nil
}
