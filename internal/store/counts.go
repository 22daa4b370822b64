package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"duan/internal/link"
	"duan/internal/store/tally"
)

// Quarter numbers the quarters of an hour since 1970, in UTC. Every time zone
// in use is a whole number of them away from UTC.
type Quarter int64

const (
	quarterSeconds = 15 * 60
	// QuartersPerDay is the length of a UTC day.
	QuartersPerDay Quarter = 96
)

// QuarterOf returns the quarter that t falls in.
func QuarterOf(t time.Time) Quarter { return Quarter(t.Unix() / quarterSeconds) }

// Time returns when q starts.
func (q Quarter) Time() time.Time { return time.Unix(int64(q)*quarterSeconds, 0).UTC() }

// Second returns when q starts, in seconds since 1970.
func (q Quarter) Second() int64 { return int64(q) * quarterSeconds }

// Day returns the first quarter of q's UTC day.
func (q Quarter) Day() Quarter { return q - q%QuartersPerDay }

// Subject is what clicks are summed for: a link, or a group of links. It holds
// raw bytes, at most 513 of them.
type Subject string

// LostClicks is the subject whose clicks are those that could not be kept, of any link.
const LostClicks Subject = "x"

// LinkSubject returns the subject of one link.
func LinkSubject(id ID) Subject { return Subject("l" + id) }

// GroupSubject returns the subject of an owner's links in a channel. Owner 0 is
// every owner, and an empty channel is every channel.
func GroupSubject(owner link.Owner, channel string) Subject {
	return Subject("g" + strconv.FormatInt(int64(owner), 10) + "/" + channel)
}

// Link returns the link that s is the subject of, if it is one's.
func (s Subject) Link() (ID, bool) {
	id, ok := strings.CutPrefix(string(s), "l")
	return ID(id), ok
}

// Count is the visits to a subject in a quarter of an hour or, once merged, in
// the day that starts with that quarter.
type Count struct {
	Subject Subject
	Quarter Quarter
	// Owner, Channel and Campaign are the link's. A group's are empty.
	Owner    link.Owner
	Channel  string
	Campaign CampaignNumber
	tally.Tally
}

// Emptied returns c without its visits.
func (c Count) Emptied() Count {
	c.Tally = tally.Tally{}
	return c
}

// Dated returns c with a first and last click. Format 1 kept none, so its clicks
// take the start of their quarter.
func (c Count) Dated() Count {
	if c.Clicks > 0 && c.First == 0 {
		c.First = c.Quarter.Second()
		c.Last = c.First
	}
	return c
}

// How many values of each dimension one count keeps. Visitors choose their
// referrers, so without a cap they would choose how much is stored.
const (
	LinkShares  = 64
	GroupShares = 256
)

// Add adds t to c, within the cap for c's subject.
func (c *Count) Add(t tally.Tally) {
	limit := GroupShares
	if _, isLink := c.Subject.Link(); isLink {
		limit = LinkShares
	}
	c.Tally = tally.Sum(c.Tally, t).Trim(limit)
}

// Shipment is counts that are to be added exactly once. A sender ships one at a
// time, with numbers that start above 0 and grow, and repeats one unchanged
// until it succeeds. No two of its counts have the same subject and quarter.
type Shipment struct {
	// Sender is up to 64 printable characters.
	Sender string
	Number int64
	Counts []Count
}

// Mark helps a store to add a shipment only once. Given the outcome of reading
// the sender's record, it reports whether the shipment is new, and returns the
// record to write in the same transaction as its counts.
func (s Shipment) Mark(stored Record, err error) (mark Record, fresh bool, _ error) {
	var last int64
	if err == nil {
		last, err = Decode[int64](stored)
	}
	if err != nil && !errors.Is(err, ErrNotFound) {
		return Record{}, false, err
	}
	return Record{Kind: KindSender, Name: s.Sender, Version: stored.Version, Body: strconv.AppendInt(nil, s.Number, 10)}, s.Number > last, nil
}

// Span is the quarters from From up to, but not including, To.
type Span struct {
	From, To Quarter
}

// TopQuery asks for the most clicked links of a span. Owner, Channel and Campaign
// narrow it if they are set.
type TopQuery struct {
	Span
	Owner    link.Owner
	Channel  string
	Campaign CampaignNumber
	Limit    int
	// AllRanked promises that RankTotals has been through the store, which lets Top read far less.
	AllRanked bool
}

// Ranked is a link's visits within a span, without its first and last click.
type Ranked struct {
	ID ID
	tally.Total
}

// CompareRanks puts the most clicks first, and then the lowest id.
func CompareRanks(a, b Ranked) int {
	return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(a.ID, b.ID))
}

// Best returns up to limit of the most clicked, in order.
func Best(all []Ranked, limit int) []Ranked {
	slices.SortFunc(all, CompareRanks)
	return all[:min(len(all), limit)]
}

// Counts keeps the sums of clicks.
type Counts interface {
	// AddCounts adds a shipment, unless its sender's shipments up to that number
	// have been added already.
	AddCounts(ctx context.Context, shipment Shipment) error
	// Totals returns, for each link in turn, all its visits.
	Totals(ctx context.Context, ids []ID) ([]tally.Total, error)
	// ReadCounts passes the subjects' counts within span to visit, in no order.
	// A subject's quarter can come in several parts, each of them Dated. visit must
	// not use the store.
	ReadCounts(ctx context.Context, subjects []Subject, span Span, visit func(Count)) error
	// Top returns links that people clicked, most clicks first and then by id.
	Top(ctx context.Context, q TopQuery) ([]Ranked, error)
	// RankTotals prepares for Top some links that were clicked before format 3. It goes on after
	// an id, which is empty at first, and returns the next, which is empty at the end.
	RankTotals(ctx context.Context, after ID) (next ID, err error)
	// MergeDays moves the counts of each quarter before the given one, which
	// starts a day, into the first quarter of their day, which dayOf gives. A count
	// is moved only once. Several nodes may run it at once, and no sum changes,
	// even while it runs or if it is cut short.
	MergeDays(ctx context.Context, before Quarter, dayOf func(Quarter) Quarter) error
	// Subjects returns, in order, up to limit subjects that have counts and
	// follow after.
	Subjects(ctx context.Context, after Subject, limit int) ([]Subject, error)
}
