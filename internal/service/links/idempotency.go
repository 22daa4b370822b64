package links

import (
	"context"
	"encoding/binary"
	"time"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

// secretCodeLength is the length of the codes that codes.Unguessable gives.
const secretCodeLength = 16

// findByToken finishes the jobs whose idempotency key has been sent before.
func (c *Creator) findByToken(ctx context.Context, jobs []*job) error {
	var keyed []*job
	var tokens []store.Token
	for _, j := range jobs {
		if j.row.Token != "" {
			keyed, tokens = append(keyed, j), append(tokens, j.row.Token)
		}
	}
	if len(keyed) == 0 {
		return nil
	}
	rows, err := c.store.ByTokens(ctx, tokens)
	if err != nil {
		return err
	}
	for i, j := range keyed {
		if rows[i] == nil {
			continue
		}
		j.err = c.checkRepeat(ctx, j, rows[i])
		if j.err == nil {
			j.found = rows[i]
		}
	}
	return nil
}

// checkRepeat returns an error unless a job repeats the request that made a link.
func (c *Creator) checkRepeat(ctx context.Context, j *job, row *store.Row) error {
	refusal := errIdempotencyKeyReused.New().In("idempotencyKey")
	// A link that is never reused, such as a secret one, is private to those who may read it.
	if !j.reusable && !mayRead(j.actor, &row.Link) {
		return refusal
	}
	if !c.sameFixedFields(j, row) || !c.sameOrigin(j, row) {
		return refusal
	}
	// After an edit, the link's password may no longer be the one that it was made with.
	if j.password == "" || row.Version > 0 {
		return nil
	}
	same, err := j.passwords.verify(ctx, row.PasswordHash, j.password)
	if err == nil && !same {
		return refusal
	}
	return err
}

// mayRead reports whether an actor may be shown a link of the owner that they make links for.
func mayRead(actor accounts.Actor, l *link.Link) bool {
	return actor.May(accounts.Read) == nil || l.MadeBy() == actor.ID
}

// sameFixedFields compares the fields that no edit changes.
func (c *Creator) sameFixedFields(j *job, row *store.Row) bool {
	asked := &j.row
	sameCode := asked.Alias == row.Alias && (!asked.Alias || asked.Code == row.Code)
	if j.secret && len(row.Code) != secretCodeLength {
		sameCode = false
	}
	sameCampaign := asked.Campaign == row.Campaign
	return sameCode && sameCampaign && asked.Domain == row.Domain && asked.Channel == row.Channel
}

// sameOrigin compares the fields that an edit can change, as they were when the link was made.
func (c *Creator) sameOrigin(j *job, row *store.Row) bool {
	asked := c.digester.origin(&j.row.Link)
	switch {
	case row.Origin != 0:
		return asked == row.Origin
	case row.Version == 0:
		return asked == c.digester.origin(&row.Link)
	}
	// An earlier release changed the link, and kept no origin.
	return row.Deleted || c.checker.MayRepoint(&row.Link) || row.LongURL == j.row.LongURL
}

// origin returns the Options.Origin of a link as it was made. It is part of the stored format.
//
// Of the start and the expiry it covers only whether they are set, since a retry works out
// "in 7 days" anew. It leaves out the redirect status, which follows the server's default.
func (d *Digester) origin(made *link.Link) int64 {
	const set = 1
	l := link.Link{LongURL: made.LongURL, Options: made.Options}
	l.Alias, l.Campaign, l.Redirect = false, "", 0
	if !l.ExpiresAt.IsZero() {
		l.ExpiresAt = time.Unix(set, 0)
	}
	if routing := l.Routes(); !routing.StartsAt.IsZero() {
		routing.StartsAt = time.Unix(set, 0).UTC()
		l.Routing = &routing
	}
	data := append(d.start(make([]byte, 0, 96), 'o'), d.digest(&l).String()...)
	data = binary.AppendVarint(data, l.MaxVisits)
	if l.PasswordHash != "" {
		data = append(data, set)
	}
	return half(data)
}
