package links

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

// A link is found by its digest only until it is changed or stops. A request with
// KeepEarlier must find it after that too. An idempotency key on every such link
// would do, at twice the cost of making it. So a link gets a token only when it
// gives up its digest, and the token is made from that digest.

// earlierToken names the first link that gave up a digest.
func (d *digester) earlierToken(digest store.Digest) store.Token {
	data := d.start(make([]byte, 0, 64), 'e')
	data = binary.BigEndian.AppendUint64(data, uint64(digest.Destination))
	data = binary.BigEndian.AppendUint64(data, uint64(digest.Request))
	sum := sha256.Sum256(data)
	return store.Token(sum[:16])
}

// releaseDigest lets later links answer the requests that rows were made for. The
// caller then updates the rows.
func (s *Service) releaseDigest(ctx context.Context, rows ...*store.Row) error {
	var claims []store.Claim
	for _, row := range rows {
		if row.Digest.Request != 0 && row.Owner != accounts.AnonymousID {
			claims = append(claims, store.Claim{Token: s.digester.earlierToken(row.Digest), ID: row.ID})
		}
	}
	// Tokens are random. In order, each batch changes only its own part of the index.
	slices.SortFunc(claims, func(a, b store.Claim) int { return cmp.Compare(a.Token, b.Token) })
	for batch := range slices.Chunk(claims, writeBatch) {
		if err := s.store.Claim(ctx, batch); err != nil {
			return err
		}
	}
	for _, row := range rows {
		row.Digest.Request = 0
	}
	return nil
}

// findEarlier finishes the jobs that keep a link which has given up its digest.
func (s *Service) findEarlier(ctx context.Context, jobs []*job) error {
	var keeping []*job
	var tokens []store.Token
	for _, j := range jobs {
		if j.keepsEarlier && !j.finished() {
			keeping = append(keeping, j)
			tokens = append(tokens, s.digester.earlierToken(j.digest))
		}
	}
	if len(keeping) == 0 {
		return nil
	}
	rows, err := s.store.ByTokens(ctx, tokens)
	if err != nil {
		return err
	}
	return s.reuse(ctx, keeping, rows)
}

// madeFor reports whether a link, active or not, still has a job's fields.
func (s *Service) madeFor(l *link.Link, j *job) bool {
	return l.LongURL == j.row.LongURL && l.Owner == j.row.Owner && s.digester.digest(l) == j.digest
}
