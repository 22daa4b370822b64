package shorten

import (
	"context"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bloom/v3"

	"duan/internal/files"
	"duan/internal/files/layout"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// A row of an earlier result keeps the link that it holds, since that may have
// been sent. So rows can be sorted, added and removed before the next run.

// lookUp returns nil for a link that does not exist, or that the user may not read.
func (p *Plan) lookUp(ctx context.Context, shortURL string) (*link.View, error) {
	view, err := files.Persist(ctx, nil, func() (link.View, error) { return p.backend.Lookup(ctx, shortURL) })
	if fault.Is(err, fault.NotFound) || fault.Is(err, fault.Forbidden) {
		return nil, nil
	}
	return &view, err
}

// answers reports whether a link is the one that a request asks for, whatever
// its settings have become since.
func (p *Plan) answers(view *link.View, r *link.Request) bool {
	if view.Status == link.StatusDeleted {
		return true // nothing is left to compare
	}
	longURL, _ := link.CleanURL(r.LongURL, p.service.Schemes)
	domain, _ := p.site.Domain(r.Domain)
	alias, _ := link.CleanAlias(r.Alias)
	channel, _ := link.CleanText("channel", r.Channel, link.MaxLabel)
	return view.LongURL == longURL && view.Domain == domain && view.Channel == channel &&
		(r.Alias == "" || view.Code == alias)
}

// isFor reports whether a link is in the campaign that a request names, and carries
// no other row's id.
func isFor(view *link.View, r *link.Request) bool {
	inCampaign := r.Campaign == "" || view.Campaign == r.Campaign
	return inCampaign && (r.ExternalID == "" || view.ExternalID == "" || view.ExternalID == r.ExternalID)
}

// ofOtherCampaign reports whether a link is in a campaign, and the run names another.
func (p *Plan) ofOtherCampaign(view *link.View) bool {
	return p.campaign != "" && view.Campaign != "" && view.Campaign != p.campaign
}

// hasSettings reports whether a link has the settings that a request asks for.
func (p *Plan) hasSettings(view *link.View, r *link.Request) bool {
	lacksTag := slices.ContainsFunc(r.Tags, func(tag string) bool { return !slices.Contains(view.Tags, tag) })
	// A length such as 7d ends later at each run, so only a later end is a difference.
	outlives := !r.ExpiresAt.IsZero() && (view.ExpiresAt.IsZero() || view.ExpiresAt.After(r.ExpiresAt))
	_, isDated := p.layout.Columns[layout.Expires]
	redated := isDated && !view.ExpiresAt.Equal(r.ExpiresAt) && r.IdempotencyKey == ""
	lacksID := r.ExternalID != "" && view.ExternalID == ""
	return view.Title == r.Title && view.MaxVisits == r.MaxVisits && !lacksTag && !lacksID && !outlives && !redated
}

// held is the short URL that a row has in one of its result columns, or "".
type held struct {
	shortURL string
	// mayKeep is false where the row is meant to get another link.
	mayKeep bool
}

// holdings reads what rows hold.
type holdings struct {
	plan *Plan
	// seen finds a row that was copied with its link, where each must have its own.
	// A false alarm only sends a row to its idempotency key.
	seen *bloom.BloomFilter
}

// maxSeen keeps the filter to 14 MiB.
const maxSeen = 4_000_000

func (p *Plan) newHoldings() *holdings {
	h := &holdings{plan: p}
	if p.options.Distinct && slices.Max(p.results.links) != sheet.Appended {
		links := min(p.Rows*len(p.results.links), maxSeen)
		h.seen = bloom.NewWithEstimates(uint(max(links, 1000)), 1e-6)
	}
	return h
}

// appendRow adds an item for each of a row's channels.
func (h *holdings) appendRow(all []held, row *sheet.Row) []held {
	for _, column := range h.plan.results.links {
		shortURL := strings.Clone(row.Cell(column).Text)
		// A link does not carry a name that cannot be a campaign's, so there its key decides.
		mayKeep := shortURL != "" && (h.plan.options.Campaign == "" || h.plan.campaign != "")
		if mayKeep && h.seen != nil {
			mayKeep = !h.seen.TestAndAddString(shortURL)
		}
		all = append(all, held{shortURL: shortURL, mayKeep: mayKeep})
	}
	return all
}

type creator func([]link.Request) ([]files.Made, error)

// keepOrCreate answers each request with the link that its row holds, if that is
// still the row's, and has the others made.
func (p *Plan) keepOrCreate(ctx context.Context, requests []link.Request, holds []held, create creator) ([]files.Made, error) {
	if !slices.ContainsFunc(holds, func(h held) bool { return h.mayKeep }) {
		return create(requests)
	}
	made := make([]files.Made, len(requests))
	var rest []link.Request
	var places []int
	for i := range requests {
		var view *link.View
		if holds[i].mayKeep {
			var err error
			if view, err = p.lookUp(ctx, holds[i].shortURL); err != nil {
				return nil, err
			}
		}
		if view == nil || !p.answers(view, &requests[i]) || !isFor(view, &requests[i]) {
			made[i].Renewed = view != nil && p.ofOtherCampaign(view)
			rest = append(rest, requests[i])
			places = append(places, i)
			continue
		}
		made[i] = files.Made{ShortURL: view.ShortURL, Status: view.Status, Campaign: view.Campaign, Reused: true}
		made[i].Differs = !p.hasSettings(view, &requests[i])
	}
	if len(rest) == 0 {
		return made, nil
	}
	created, err := create(rest)
	if err != nil {
		return nil, err
	}
	for i, place := range places {
		created[i].Renewed = made[place].Renewed
		made[place] = created[i]
	}
	return made, nil
}
