package stats

import (
	"context"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"time"

	"duan/internal/lib/csvsafe"
	"duan/internal/lib/jsonobject"
	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// Covered is the time that an answer really covers, once rounded to what is stored.
type Covered struct {
	From       time.Time `json:"from"`
	To         time.Time `json:"to" doc:"The first moment that is left out."`
	Exact      bool      `json:"exact" doc:"false if old clicks were rounded to whole days, or some clicks are lost."`
	RoundedTo  string    `json:"roundedTo,omitempty" doc:"The time zone of those days. Left out if none were rounded."`
	LostClicks int64     `json:"lostClicks" doc:"Visits in the period, to any link, that the server could not keep."`
}

// addLosses notes the clicks that are known to be missing, from a moment on.
func (c *Covered) addLosses(ctx context.Context, counts store.Counts, since time.Time) error {
	span := store.Span{From: max(store.QuarterOf(c.From), store.QuarterOf(since)), To: store.QuarterOf(c.To)}
	return counts.ReadCounts(ctx, []store.Subject{store.LostClicks}, span, func(lost store.Count) {
		c.LostClicks += lost.Clicks
		c.Exact = false
	})
}

func (c *calendar) covered() Covered {
	from, to := c.From.Time().In(c.zone), c.To.Time().In(c.zone)
	return Covered{From: from, To: to, Exact: c.roundedTo == "", RoundedTo: c.roundedTo}
}

// Report is the statistics of a link or a group. Its series and each of its
// breakdowns add up to Clicks.
type Report struct {
	Covered
	Clicks         int64        `json:"clicks" doc:"Visits by people."`
	Bots           int64        `json:"bots" doc:"Visits by programs, which are in no series or breakdown."`
	BotKinds       []Share      `json:"botKinds" nullable:"false" doc:"The bots: preview, robot (it says so itself), scanner, ignored, and unknown for older ones."`
	ScannerReasons []Share      `json:"scannerReasons" nullable:"false" doc:"The scanners, by what gave them away: mail-filter, data-centre, headers or sweep."`
	Untold         int64        `json:"untold" doc:"Clicks that the filters could not be applied to. They are in no other figure."`
	Fallbacks      int64        `json:"fallbacks" doc:"People who were sent to a link's fallback. They are not among the clicks."`
	Visitors       *int64       `json:"visitors,omitempty" nullable:"false" doc:"People, each counted once a day. Left out if some clicks are from before duan counted visitors, or if a filter leaves it unknown."`
	FirstClickAt   time.Time    `json:"firstClickAt,omitzero" doc:"The period's first click by a person, if it has one."`
	LastClickAt    time.Time    `json:"lastClickAt,omitzero" doc:"The period's last click by a person, if it has one."`
	Series         []Point      `json:"series" nullable:"false"`
	WeekHours      [7][24]int64 `json:"weekHours" doc:"Clicks by day of the week from Monday, and by hour, in tz. Only the last 36 days have hours."`
	// Sales are by the time of the order, and are left out under a filter of clicks.
	link.Sales
	// LastActive ends the last quarter of an hour with a visit or a sale, whatever the filter.
	LastActive time.Time `json:"-"`
	// Interval is the width of the points.
	Interval Interval `json:"-"`
	// Shares has a list for each dimension. In JSON, each is a member of its own.
	Shares [tally.Dimensions][]Share `json:"-"`
}

// plainReport is a Report without its methods for JSON.
type plainReport Report

// MarshalJSON implements json.Marshaler.
func (r Report) MarshalJSON() ([]byte, error) {
	return jsonobject.Marshal((*plainReport)(&r), r.lists())
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Report) UnmarshalJSON(data []byte) error {
	return jsonobject.Unmarshal(data, (*plainReport)(r), r.lists())
}

func (r *Report) lists() (lists []jsonobject.Member[[]Share]) {
	for d := range tally.Dimensions {
		lists = append(lists, jsonobject.Member[[]Share]{Name: d.Breakdown().List, Value: &r.Shares[d]})
	}
	return lists
}

// Point is the clicks in the hour, day, week or month that starts at Time.
type Point struct {
	Time     time.Time `json:"time"`
	Clicks   int64     `json:"clicks"`
	Visitors *int64    `json:"visitors,omitempty" nullable:"false" doc:"As in the report. Left out for hours."`
	link.Sales
}

// Share is the clicks that had one value, such as one country.
type Share struct {
	Name   string `json:"name"`
	Clicks int64  `json:"clicks"`
	// Only rules have sales.
	link.Sales
}

// Breakdown is one of a report's lists of shares.
type Breakdown struct {
	Dimension tally.Dimension
	// Name is the list's name in JSON.
	Name   string
	Shares []Share
}

// SaysNothing reports whether no click had a value, as when no rule took any.
func (b Breakdown) SaysNothing() bool {
	hasValue := func(s Share) bool { return s.Name != b.Dimension.Breakdown().Absent }
	return !slices.ContainsFunc(b.Shares, hasValue)
}

// Scanners returns that part of the report's bots.
func (r *Report) Scanners() (visits int64) {
	for _, reason := range r.ScannerReasons {
		visits += reason.Clicks
	}
	return visits
}

// WeekHour is the clicks of one hour of the week.
type WeekHour struct {
	Day    time.Weekday
	Hour   int
	Clicks int64
}

// BusiestHour returns the first of the hours of the week that have the most clicks.
func (r *Report) BusiestHour() (most WeekHour) {
	for fromMonday, hours := range r.WeekHours {
		for hour, clicks := range hours {
			if clicks > most.Clicks {
				most = WeekHour{Day: time.Weekday((fromMonday + 1) % 7), Hour: hour, Clicks: clicks}
			}
		}
	}
	return most
}

// Breakdowns returns the report's breakdowns, in order.
func (r *Report) Breakdowns() []Breakdown {
	var all []Breakdown
	for d := range tally.Dimensions {
		all = append(all, Breakdown{Dimension: d, Name: d.Breakdown().List, Shares: r.Shares[d]})
	}
	return all
}

// Ranking is the most clicked links of a period.
type Ranking struct {
	Covered
	Links []Ranked `json:"links" nullable:"false"`
}

// Ranked is a link with its visits in the period. The link's own are of all time.
type Ranked struct {
	Link   link.View `json:"link"`
	Clicks int64     `json:"clicks"`
	Bots   int64     `json:"bots"`
}

func number(n int64) string { return strconv.FormatInt(n, 10) }

// WriteCSV writes the report as rows of section, name and value.
func (r *Report) WriteCSV(w io.Writer) error {
	rows := [][]string{
		{"section", "name", "value"},
		{"period", "from", r.From.Format(time.RFC3339)},
		{"period", "to", r.To.Format(time.RFC3339)},
		{"period", "exact", strconv.FormatBool(r.Exact)},
		{"total", "clicks", number(r.Clicks)},
		{"total", "bots", number(r.Bots)},
	}
	for _, p := range r.Series {
		rows = append(rows, []string{"series", p.Time.Format(time.RFC3339), number(p.Clicks)})
	}
	for _, b := range r.Breakdowns() {
		for _, s := range b.Shares {
			rows = append(rows, []string{b.Name, csvsafe.Cell(s.Name), number(s.Clicks)})
		}
	}
	rows = append(rows, []string{"total", "fallbacks", number(r.Fallbacks)})
	for _, kind := range r.BotKinds {
		rows = append(rows, []string{"botKinds", kind.Name, number(kind.Clicks)})
	}
	for _, reason := range r.ScannerReasons {
		rows = append(rows, []string{"scannerReasons", reason.Name, number(reason.Clicks)})
	}
	if r.Untold > 0 {
		rows = append(rows, []string{"total", "untold", number(r.Untold)})
	}
	if r.LostClicks > 0 {
		rows = append(rows, []string{"total", "lostClicks", number(r.LostClicks)})
	}
	return csv.NewWriter(w).WriteAll(slices.Concat(rows, r.visitorRows(), r.salesRows()))
}

// visitorRows has no row where there is no figure.
func (r *Report) visitorRows() (rows [][]string) {
	if r.Visitors != nil {
		rows = append(rows, []string{"total", "visitors", number(*r.Visitors)})
	}
	for _, p := range r.Series {
		if p.Visitors != nil {
			rows = append(rows, []string{"visitors", p.Time.Format(time.RFC3339), number(*p.Visitors)})
		}
	}
	return rows
}

// WriteCSV writes a row for each link.
func (r *Ranking) WriteCSV(w io.Writer) error {
	rows := [][]string{{"short_url", "long_url", "title", "channel", "clicks", "bots"}}
	for _, l := range r.Links {
		rows = append(rows, []string{
			l.Link.ShortURL, csvsafe.Cell(l.Link.LongURL), csvsafe.Cell(l.Link.Title), csvsafe.Cell(l.Link.Channel),
			number(l.Clicks), number(l.Bots),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
