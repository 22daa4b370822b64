package importer

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"duan/internal/files/layout"
	"duan/internal/link"
	"duan/internal/link/shlinkrules"
)

// The fields in which other shorteners give a link's rules.
const (
	fieldShlinkRules    layout.Field = "redirectRules"
	fieldShlinkHasRules layout.Field = "hasRedirectRules"
	fieldShlinkDevices  layout.Field = "deviceLongUrls"
	fieldIOS            layout.Field = "ios"
	fieldAndroid        layout.Field = "android"
	fieldDubGeo         layout.Field = "geo"
	fieldDubTest        layout.Field = "testVariants"
	fieldDubTestEnd     layout.Field = "testCompletedAt"
	fieldSplitURL       layout.Field = "splitURL"
	fieldSplitPercent   layout.Field = "splitPercent"
)

// otherRules turns those fields into rules.
type otherRules struct {
	sourceLink *sourceLink
	converter  *converter

	rules link.Rules
	// unread says what could not be carried over.
	unread []error
}

func (o *otherRules) read() {
	o.readShlinkRules()
	devices := readOther[struct{ IOS, Android, Desktop string }](o, fieldShlinkDevices)
	o.addDevice("iOS", fieldIOS, cmp.Or(devices.IOS, o.sourceLink.cells[fieldIOS].URL()))
	o.addDevice("Android", fieldAndroid, cmp.Or(devices.Android, o.sourceLink.cells[fieldAndroid].URL()))
	o.addDevice("desktop", fieldShlinkDevices, devices.Desktop)
	o.readCountries()
	o.readTest()
	o.readSplit()
}

// readOther returns the JSON in a field, or the zero value if there is none that fits T.
func readOther[T any](o *otherRules, f layout.Field) (value T) {
	var read T
	if text := o.sourceLink.text(f); text != "" && json.Unmarshal([]byte(text), &read) != nil {
		o.unread = append(o.unread, errCellNotRouting.New(f, text))
		return value
	}
	return read
}

// add keeps a rule, unless it names something that duan does not know.
func (o *otherRules) add(from layout.Field, rule link.Rule) {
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

func (o *otherRules) addDevice(name string, from layout.Field, longURL string) {
	if longURL == "" {
		return
	}
	rule := link.Rule{Name: name, LongURL: longURL}
	shlinkrules.SetDevice(&rule, name)
	o.add(from, rule)
}

func (o *otherRules) readShlinkRules() {
	theirs := readOther[[]shlinkrules.Rule](o, fieldShlinkRules)
	slices.SortStableFunc(theirs, func(a, b shlinkrules.Rule) int { return cmp.Compare(a.Priority, b.Priority) })
	for i, their := range theirs {
		rule, unmatched := their.Read()
		if unmatched != nil {
			o.unread = append(o.unread, errRuleNotCarried.New(their.LongURL))
			continue
		}
		rule.Name = "rule " + strconv.Itoa(i+1)
		o.add(fieldShlinkRules, rule)
	}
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
	end, err := o.converter.expiry(o.sourceLink.cells[fieldDubTestEnd])
	if err != nil {
		o.unread = append(o.unread, errCellNotRouting.New(fieldDubTestEnd, o.sourceLink.text(fieldDubTestEnd)))
		return
	}
	for i, variant := range variants {
		name := "variant " + strconv.Itoa(i+1)
		o.add(fieldDubTest, link.Rule{Name: name, LongURL: variant.URL, Percent: &variant.Percentage, Until: end})
	}
}

// readSplit reads a second destination, which gets half of the visitors unless the file gives its share.
func (o *otherRules) readSplit() {
	longURL := o.sourceLink.cells[fieldSplitURL].URL()
	if longURL == "" {
		return
	}
	text := cmp.Or(o.sourceLink.text(fieldSplitPercent), "50")
	percent, err := strconv.ParseFloat(strings.Replace(strings.TrimRight(text, " %"), ",", ".", 1), 64)
	if err != nil {
		o.unread = append(o.unread, errCellNotRouting.New(fieldSplitPercent, text))
		return
	}
	o.add(fieldSplitURL, link.Rule{Name: "split", LongURL: longURL, Percent: &percent})
}
