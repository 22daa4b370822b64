package links

import (
	"context"
	"time"

	"duan/internal/store"
)

// In format 1 a link had no campaign, and `bulk --campaign` found most links by
// their other fields. Such a run must get the same links when it is repeated.

// campaignsRecord tells the links of format 1 from later ones that have no campaign.
type campaignsRecord struct {
	Since time.Time `json:"since"`
}

func loadCampaignsSince(ctx context.Context, records store.Records, now time.Time) (time.Time, error) {
	record, err := store.Modify(ctx, records, store.KindSystem, "campaigns", func(r *campaignsRecord) error {
		if !r.Since.IsZero() {
			return store.ErrUnchanged
		}
		r.Since = now.UTC().Truncate(time.Microsecond)
		return nil
	})
	return record.Since, err
}

// findFormat1 finishes the jobs that keep a link which was made in format 1.
func (c *Creator) findFormat1(ctx context.Context, jobs []*job) error {
	var keeping []*job
	var digests []store.Digest
	var tokens []store.Token
	for _, j := range jobs {
		if !j.keepsFormat1 || j.finished() {
			continue
		}
		plain := j.row.Link
		plain.Campaign = ""
		digest := c.digester.digest(&plain)
		keeping = append(keeping, j)
		digests = append(digests, digest)
		tokens = append(tokens, c.digester.earlierToken(digest))
	}
	if len(keeping) == 0 {
		return nil
	}
	unchanged, err := c.store.ByDigests(ctx, digests)
	if err != nil {
		return err
	}
	edited, err := c.store.ByTokens(ctx, tokens)
	if err != nil {
		return err
	}
	rows := make([]*store.Row, len(keeping))
	for i, j := range keeping {
		if c.servesFromFormat1(edited[i], j) {
			rows[i] = edited[i]
		} else if c.servesFromFormat1(unchanged[i], j) {
			rows[i] = unchanged[i]
		}
	}
	return c.reuse(ctx, keeping, rows)
}

// servesFromFormat1 reports whether a row is from format 1, and still leads where a job asks.
func (c *Creator) servesFromFormat1(row *store.Row, j *job) bool {
	if row == nil || !row.CreatedAt.Before(c.campaignsSince) {
		return false
	}
	return row.Owner == j.row.Owner && row.LongURL == j.row.LongURL && c.viewer.Status(&row.Link).Live()
}
