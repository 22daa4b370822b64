package bulk

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"duan/internal/link"
)

// The fields in which Shlink's and Dub's APIs give a link's rules.
const (
	fieldShlinkRules    field = "redirectRules"
	fieldShlinkHasRules field = "hasRedirectRules"
	fieldShlinkDevices  field = "deviceLongUrls"
	fieldDubIOS         field = "ios"
	fieldDubAndroid     field = "android"
	fieldDubGeo         field = "geo"
	fieldDubTest        field = "testVariants"
	fieldDubTestEnd     field = "testCompletedAt"
)

// otherRules turns those fields into rules.
type otherRules struct {
	entry     *entry
	converter *converter

	rules link.Rules
	// unread says what could not be carried over.
	unread []error
}

func (o *otherRules) read() {
	o.readShlinkRules()
	devices := readOther[struct{ IOS, Android, Desktop string }](o, fieldShlinkDevices)
	o.addDevice("iOS", fieldDubIOS, cmp.Or(devices.IOS, o.entry.cells[fieldDubIOS].URL()))
	o.addDevice("Android", fieldDubAndroid, cmp.Or(devices.Android, o.entry.cells[fieldDubAndroid].URL()))
	o.addDevice("desktop", fieldShlinkDevices, devices.Desktop)
	o.readCountries()
	o.readTest()
}

// readOther returns the JSON in a field, or the zero value if there is none that fits T.
func readOther[T any](o *otherRules, f field) (value T) {
	var read T
	if text := o.entry.text(f); text != "" && json.Unmarshal([]byte(text), &read) != nil {
		o.unread = append(o.unread, errCellNotRouting.New(f, text))
		return value
	}
	return read
}

// add keeps a rule, unless it names something that duan does not know.
func (o *otherRules) add(from field, rule link.Rule) {
	if !isDestination(rule.LongURL) {
		o.unread = append(o.unread, errCellNotRouting.New(from, rule.LongURL))
		return
	}
	if _, err := (link.Rules{rule}).Clean(); err != nil {
		o.unread = append(o.unread, errRuleNotCarried.New(rule.LongURL))
		return
	}
	o.rules = append(o.rules, rule)
}

func (o *otherRules) addDevice(name string, from field, longURL string) {
	if longURL == "" {
		return
	}
	rule := link.Rule{Name: name, LongURL: longURL}
	setDevice(&rule, name)
	o.add(from, rule)
}

// setDevice reads Shlink's word for a device, which may name a system.
func setDevice(rule *link.Rule, name string) (ok bool) {
	switch strings.ToLower(name) {
	case "desktop":
		return setOnce(&rule.Devices, "desktop")
	case "mobile":
		return setOnce(&rule.Devices, "mobile", "tablet")
	}
	return setOnce(&rule.Systems, name)
}

// setOnce fails for a second condition of one kind. Both must hold, which a list cannot say.
func setOnce(condition *[]string, names ...string) (ok bool) {
	ok = *condition == nil
	*condition = names
	return ok
}

type shlinkRule struct {
	LongURL    string
	Priority   int
	Conditions []shlinkCondition
}

type shlinkCondition struct{ Type, MatchKey, MatchValue string }

func (o *otherRules) readShlinkRules() {
	theirs := readOther[[]shlinkRule](o, fieldShlinkRules)
	slices.SortStableFunc(theirs, func(a, b shlinkRule) int { return cmp.Compare(a.Priority, b.Priority) })
	for i, their := range theirs {
		rule := link.Rule{Name: "rule " + strconv.Itoa(i+1), LongURL: their.LongURL, Query: link.Query{}}
		if slices.ContainsFunc(their.Conditions, func(c shlinkCondition) bool { return !c.addTo(&rule) }) {
			o.unread = append(o.unread, errRuleNotCarried.New(rule.LongURL))
		} else {
			o.add(fieldShlinkRules, rule)
		}
	}
}

// addTo fails for a condition that duan has no match for, such as one on cities.
func (c shlinkCondition) addTo(rule *link.Rule) (ok bool) {
	switch c.Type {
	case "device":
		return setDevice(rule, c.MatchValue)
	case "browser":
		return setOnce(&rule.Browsers, strings.ReplaceAll(c.MatchValue, "_", " "))
	case "language":
		return setOnce(&rule.Languages, c.MatchValue)
	case "geolocation-country-code":
		return setOnce(&rule.Countries, c.MatchValue)
	case "query-param", "valueless-query-param":
		_, repeated := rule.Query[c.MatchKey]
		rule.Query[c.MatchKey] = c.MatchValue
		return !repeated
	case "after-date":
		at, err := time.Parse(time.RFC3339, c.MatchValue)
		rule.From = latest(rule.From, at)
		return err == nil
	case "before-date":
		at, err := time.Parse(time.RFC3339, c.MatchValue)
		rule.Until = earliest(rule.Until, at)
		return err == nil
	}
	return false
}

// readCountries makes one rule for each destination, named after its first country.
func (o *otherRules) readCountries() {
	destinations := readOther[map[string]string](o, fieldDubGeo)
	countries := make(map[string][]string)
	codes := slices.Sorted(maps.Keys(destinations))
	for _, code := range codes {
		countries[destinations[code]] = append(countries[destinations[code]], code)
	}
	for _, code := range codes {
		if together := countries[destinations[code]]; together[0] == code {
			o.add(fieldDubGeo, link.Rule{Name: code, LongURL: destinations[code], Countries: together})
		}
	}
}

type dubVariant struct {
	URL        string
	Percentage float64
}

func (o *otherRules) readTest() {
	variants := readOther[[]dubVariant](o, fieldDubTest)
	end, err := o.converter.expiry(o.entry.cells[fieldDubTestEnd])
	if err != nil {
		o.unread = append(o.unread, errCellNotRouting.New(fieldDubTestEnd, o.entry.text(fieldDubTestEnd)))
		return
	}
	for i, variant := range variants {
		name := "variant " + strconv.Itoa(i+1)
		o.add(fieldDubTest, link.Rule{Name: name, LongURL: variant.URL, Percent: &variant.Percentage, Until: end})
	}
}
