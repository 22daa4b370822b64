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
	// Dimensions is how many this program knows.
	Dimensions
)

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
}

// Name returns what the API calls the breakdown by d.
func (d Dimension) Name() string { return breakdowns[d].name }

// Listed returns how many of d's values a report names. The rest are Other.
func (d Dimension) Listed() int { return breakdowns[d].listed }
