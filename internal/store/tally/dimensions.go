package tally

import "duan/internal/link"

// Dimension is a way of breaking clicks down. The numbers are stored, so a new one goes last.
type Dimension uint8

// The dimensions, each of which has a row in the table below.
const (
	Source Dimension = iota
	Country
	Device
	Browser
	System
	Channel
	Rule
	Region
	// Dimensions is how many there are.
	Dimensions
)

// The numbers 13 to 15 are reserved for counters that are not breakdowns. New dimensions stay below them.
const (
	// Combinations counts the clicks that have the same value in every dimension: see Values.AppendCombination.
	Combinations Dimension = 13
	// Bots counts bots' visits by their Bot.Name. Those from before format 3 have no share.
	Bots Dimension = 14
	// Fallbacks has one share, with no name: the people who went to a link's fallback.
	Fallbacks Dimension = 15
)

// breakdowns is the one table of dimensions. The journal, counts, reports, the feed of clicks,
// their CSV, the OpenAPI file, the commands and the dashboard all follow it.
var breakdowns = [Dimensions]Breakdown{
	Source:  {Field: "source", List: "sources", Listed: 100},
	Country: {Field: "country", List: "countries", Listed: 256},
	Device:  {Field: "device", List: "devices", Listed: 100},
	Browser: {Field: "browser", List: "browsers", Listed: 100},
	System:  {Field: "system", List: "systems", Listed: 100},
	Channel: {Field: "channel", List: "channels", Listed: 100, Absent: NoChannel},
	Rule: {
		Field: "rule", List: "rules", Listed: 100, Absent: link.DefaultRule,
		Doc: "The rule that chose the destination. default is longURL.",
	},
	Region: {
		Field: "region", List: "regions", Listed: 256, Absent: link.Unknown,
		Doc: "The province or state, if the server has a city database or a header for it.",
	},
}

// Breakdown describes a dimension.
type Breakdown struct {
	// Field is the name of a click's value in the API, and List that of a report's list of them.
	Field, List string
	// Listed is how many values a report names. The rest are Other.
	Listed int
	// Absent is what a click with no value is shown as, such as one from before the dimension was
	// added. Nothing is stored for such a click. It is empty if every click has a value.
	Absent string
	// Doc explains the values in the OpenAPI file, where that is needed.
	Doc string
}

// Breakdown returns d's row of the table.
func (d Dimension) Breakdown() Breakdown { return breakdowns[d] }
