package shorten

import (
	"context"
	"errors"

	"duan/internal/link"
	"duan/internal/store"
)

// findByToken finishes the jobs whose idempotency key has been sent before.
func (s *Service) findByToken(ctx context.Context, jobs []*job) error {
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
	rows, err := s.Store.ByTokens(ctx, tokens)
	if err != nil {
		return err
	}
	for i, j := range keyed {
		j.found = rows[i]
	}
	return nil
}

// findReusable finishes the jobs that an existing link answers.
func (s *Service) findReusable(ctx context.Context, jobs []*job) error {
	var asking []*job
	var digests []store.Digest
	for _, j := range jobs {
		if j.reusable {
			asking, digests = append(asking, j), append(digests, j.digest)
		}
	}
	if len(asking) == 0 {
		return nil
	}
	holders, err := s.Store.ByDigests(ctx, digests)
	if err != nil {
		return err
	}
	for i, j := range asking {
		if holder := holders[i]; holder != nil && !s.answers(&holder.Link, j) {
			// The holder has expired or is banned. If it changes meanwhile, the
			// insert is refused and the job comes round again.
			holder.Digest.Request, holders[i] = 0, nil
			if err := s.Store.Update(ctx, holder); err != nil && !errors.Is(err, store.ErrConflict) {
				return err
			}
		}
	}
	return s.reuse(ctx, asking, holders)
}

// answers reports whether a link can be handed out for a job.
func (s *Service) answers(l *link.Link, j *job) bool {
	return l.LongURL == j.row.LongURL && l.Owner == j.row.Owner && l.MaxVisits == 0 && l.PasswordHash == "" &&
		s.status(l) == link.StatusActive && s.digester.digest(l) == j.digest
}

// reuse finishes each job that has a row. An idempotency key is tied to the row
// first, and since another link may win the key, the key then decides.
func (s *Service) reuse(ctx context.Context, jobs []*job, rows []*store.Row) error {
	var keyed []*job
	var claims []store.Claim
	for i, j := range jobs {
		if rows[i] != nil && j.row.Token != "" {
			keyed, claims = append(keyed, j), append(claims, store.Claim{Token: j.row.Token, ID: rows[i].ID})
		} else {
			j.found = rows[i]
		}
	}
	if len(claims) == 0 {
		return nil
	}
	if err := s.Store.Claim(ctx, claims); err != nil {
		return err
	}
	return s.findByToken(ctx, keyed)
}
