package tally

// Dimension is a way of breaking clicks down. The numbers are stored, so a new
// one goes last. Tallies keep the dimensions of newer programs too.
type Dimension uint8

// The dimensions.
const (
	Source Dimension = iota
	Country
	Device
	Browser
	System
	Channel
	// Rule has shares only for the clicks that a rule took, so that other links store
	// nothing for it. Reports give the rest as link.DefaultRule.
	Rule
	// Dimensions is how many of the above this program knows.
	Dimensions
)

// Fallbacks is no breakdown of clicks. Its one share, which has no name, counts the people
// who went to a link's fallback. Further dimensions take the numbers below it.
const Fallbacks Dimension = 15

// Known is above every Dimension that this program counts.
const Known = Fallbacks + 1

// breakdowns is the one table of dimensions. Reports, their CSV, the commands
// and the dashboard all follow it.
var breakdowns = [Dimensions]struct {
	name   string
	listed int
}{
	Source:  {"sources", 100},
	Country: {"countries", 256},
	Device:  {"devices", 100},
	Browser: {"browsers", 100},
	System:  {"systems", 100},
	Channel: {"channels", 100},
	Rule:    {"rules", 100},
}

// Name returns what the API calls the breakdown by d.
func (d Dimension) Name() string { return breakdowns[d].name }

// Listed returns how many of d's values a report names. The rest are Other.
func (d Dimension) Listed() int { return breakdowns[d].listed }
