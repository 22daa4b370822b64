package link

import (
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"duan/internal/lib/fault"
)

// Limits on rules.
const (
	MaxRules = 50
	// MaxChoices is the most names in one condition.
	MaxChoices = 250
	// MaxQueryPairs is the most names in a condition on the query, and MaxQueryText
	// the most bytes of each name and value.
	MaxQueryPairs = 10
	MaxQueryText  = 255
)

// DefaultRule is the name under which statistics count the clicks that no rule took.
const DefaultRule = "default"

// Rule sends the visits that meet all its conditions to a destination of its own.
// Its JSON form is both the API's and the stored one.
type Rule struct {
	Name    string `json:"name" doc:"Up to 64 characters, and unique. Statistics count clicks by it."`
	LongURL string `json:"longURL"`

	Systems   []string  `json:"systems,omitempty" doc:"Such as iOS or Android, as statistics name them."`
	Devices   []string  `json:"devices,omitempty" doc:"desktop, mobile, tablet, tv or unknown."`
	Browsers  []string  `json:"browsers,omitempty" doc:"Such as Safari or WeChat, as statistics name them."`
	Countries []string  `json:"countries,omitempty" doc:"Such as DE."`
	Languages []string  `json:"languages,omitempty" doc:"The visitor's first language. zh covers zh-TW."`
	Query     Query     `json:"query,omitempty" doc:"Names and values that the short URL must all have."`
	From      time.Time `json:"from,omitzero" required:"false" doc:"The first moment."`
	Until     time.Time `json:"until,omitzero" required:"false" doc:"The first moment that is left out."`
	Percent   *float64  `json:"percent,omitempty" doc:"A slice of all visitors, after those of earlier rules."`
}

// Query is names and values in a URL's query, decoded.
type Query map[string]string

// Rules are tried in order.
type Rules []Rule

// InRule returns an error about a rule as one about its link. index counts from 0.
func InRule(index int, err error) error {
	why := fault.Explain(err)
	return errBadRule.New(index+1, why).Like(why).In("rules")
}

// CheckCount refuses too many rules.
func (rules Rules) CheckCount() error {
	if len(rules) > MaxRules {
		return errTooManyRules.New(MaxRules).In("rules")
	}
	return nil
}

// Clean returns the rules as they are stored, which is nil if there are none. It
// leaves their destinations to the caller.
func (rules Rules) Clean() (Rules, error) {
	if err := rules.CheckCount(); err != nil {
		return nil, err
	}
	var clean Rules
	sliced := 0
	for i, rule := range rules {
		if err := rule.clean(); err != nil {
			return nil, InRule(i, err)
		}
		if slices.ContainsFunc(clean, func(earlier Rule) bool { return earlier.Name == rule.Name }) {
			return nil, InRule(i, errRuleNameRepeated.New(rule.Name))
		}
		if sliced += rule.slots(); sliced > Slots {
			return nil, InRule(i, errSlicesOverAll.New())
		}
		clean = append(clean, rule)
	}
	return clean, nil
}

// clean replaces r's fields, and changes nothing that they point to.
func (r *Rule) clean() (err error) {
	if r.Name, err = CleanText("its name", r.Name, MaxLabel); err != nil {
		return err
	}
	if r.Name == "" || strings.EqualFold(r.Name, DefaultRule) {
		return errRuleWithoutName.New()
	}
	for _, condition := range [...]struct {
		names *[]string
		clean func(string) (string, error)
	}{
		{&r.Systems, CleanSystem}, {&r.Devices, CleanDevice}, {&r.Browsers, CleanBrowser},
		{&r.Countries, CleanCountry}, {&r.Languages, CleanLanguage},
	} {
		if *condition.names, err = cleanNames(*condition.names, condition.clean); err != nil {
			return err
		}
	}
	if r.Query, err = r.Query.clean(); err != nil {
		return err
	}
	if err := r.cleanTimes(); err != nil {
		return err
	}
	if r.Percent != nil && !isPercent(*r.Percent) {
		return errBadPercent.New()
	}
	if r.Values() == 0 {
		return errRuleWithoutCondition.New()
	}
	return nil
}

func (r *Rule) cleanTimes() (err error) {
	if r.From, err = cleanTime("from", r.From); err != nil {
		return err
	}
	if r.Until, err = cleanTime("until", r.Until); err != nil {
		return err
	}
	if !r.Until.IsZero() && !r.From.Before(r.Until) {
		return errUntilNotAfterFrom.New()
	}
	return nil
}

// isPercent reports whether percent is a whole number of slots, and at least one.
func isPercent(percent float64) bool {
	slots := percent * Slots / 100
	return slots > 0.5 && slots <= Slots && math.Abs(slots-math.Round(slots)) < 1e-6
}

func cleanNames(names []string, cleanName func(string) (string, error)) ([]string, error) {
	if names != nil && len(names) == 0 {
		// Leaving the condition out would give the rule more visitors.
		return nil, errEmptyCondition.New()
	}
	if len(names) > MaxChoices {
		return nil, errTooManyChoices.New(MaxChoices)
	}
	var clean []string
	for _, name := range names {
		name, err := cleanName(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(clean, name) {
			clean = append(clean, name)
		}
	}
	return clean, nil
}

func (q Query) clean() (Query, error) {
	if len(q) == 0 {
		return nil, nil
	}
	fits := func(text string) bool {
		return len(text) <= MaxQueryText && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
	}
	for name, value := range q {
		if len(q) > MaxQueryPairs || name == "" || !fits(name) || !fits(value) {
			return nil, errBadRuleQuery.New(MaxQueryPairs, MaxQueryText)
		}
	}
	return q, nil
}

// Values returns how many values the rule's conditions have in all.
func (r *Rule) Values() int {
	count := len(r.Systems) + len(r.Devices) + len(r.Browsers) + len(r.Countries) + len(r.Languages) + len(r.Query)
	for _, isSet := range [...]bool{!r.From.IsZero(), !r.Until.IsZero(), r.Percent != nil} {
		if isSet {
			count++
		}
	}
	return count
}

// size returns about how many bytes of memory the rules hold.
func (rules Rules) size() int {
	const valueSize, mapSize = 48, 320
	size := 0
	for i := range rules {
		r := &rules[i]
		size += int(unsafe.Sizeof(*r)) + len(r.Name) + len(r.LongURL) + valueSize*r.Values()
		if len(r.Query) > 0 {
			size += mapSize + Metadata(r.Query).Size()
		}
	}
	return size
}

// BatchWeight returns what the routing in these settings adds to a batch. A batch is
// bounded in JSON values as well as in bytes, so each value weighs more than its text.
func (s *Settings) BatchWeight() int {
	const weightOfMemory = 3
	if !s.IsRouted() {
		return 0
	}
	routing := Routing{Rules: s.Rules, FallbackURL: s.FallbackURL, Card: s.Card}
	return weightOfMemory * routing.Size()
}
