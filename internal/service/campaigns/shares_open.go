package campaigns

import (
	"context"
	"crypto/subtle"
	"strings"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/stats"
)

// SharedPage is all that a share's page may show. It has no destination, and of a
// campaign no single link.
type SharedPage struct {
	// Link is set for the share of a link, and Campaign for that of a campaign.
	Link     link.Ref
	Campaign *Campaign
	// Report reads the sums of a period.
	Report func(stats.Period) (stats.Report, error)
}

// Open returns what the token at the end of a share's address shows.
func (s *Shares) Open(ctx context.Context, token string) (SharedPage, error) {
	cut := strings.LastIndexByte(token, '-')
	if cut < 0 {
		return SharedPage{}, errNoSuchShare.New()
	}
	r, err := s.load(ctx, token[:cut])
	if err != nil {
		return SharedPage{}, err
	}
	if subtle.ConstantTimeCompare([]byte(token[cut+1:]), []byte(r.Secret)) == 0 || !s.isOpen(&r) {
		return SharedPage{}, errNoSuchShare.New()
	}
	reader := s.accounts.Reader(r.Owner)
	if r.Campaign == "" {
		report := func(p stats.Period) (stats.Report, error) { return r.shown(s.stats.OfLink(ctx, reader, r.ref(), p)) }
		return SharedPage{Link: r.ref(), Report: report}, nil
	}
	campaign, err := s.campaigns.Get(ctx, reader, link.Whose{}, r.Campaign)
	if !r.Revenue {
		campaign.HideSales()
	}
	report := func(p stats.Period) (stats.Report, error) {
		return r.shown(s.stats.OfGroup(ctx, reader, campaign.Filter(), p))
	}
	return SharedPage{Campaign: &campaign, Report: report}, err
}

// shown returns what the share's maker chose to show of a report.
func (r *shareRecord) shown(report stats.Report, err error) (stats.Report, error) {
	if !r.Revenue {
		report.HideSales()
	}
	return report, err
}

// isOpen reports whether a share still shows. It ends when it expires, and when the user
// who made it is removed or no longer sees its links. Joining their team again does not bring it back.
func (s *Shares) isOpen(r *shareRecord) bool {
	joined := s.accounts.Joined(r.Maker, r.Owner)
	if !r.Joined.IsZero() && !joined.IsZero() && !joined.Equal(r.Joined) {
		return false
	}
	maker := s.accounts.Current(accounts.Actor{ID: r.Maker, Scope: accounts.Read})
	return !r.expired(s.now()) && maker.May(accounts.Read) == nil && maker.Sees(r.Owner)
}
