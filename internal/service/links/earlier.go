package links

import (
	"context"
	"crypto/sha256"
	"encoding/binary"

	"duan/internal/link"
	"duan/internal/store"
)

// A link is found by its digest only until it is changed or stops. A request with
// KeepEarlier must find it after that too. An idempotency key on every such link
// would do, at twice the cost of making it. So a link gets a token only when it
// gives up its digest, and the token is made from that digest.

// earlierToken names the first link that gave up a digest.
func (d *Digester) earlierToken(digest store.Digest) store.Token {
	data := d.start(make([]byte, 0, 64), 'e')
	data = binary.BigEndian.AppendUint64(data, uint64(digest.Destination))
	data = binary.BigEndian.AppendUint64(data, uint64(digest.Request))
	sum := sha256.Sum256(data)
	return store.Token(sum[:16])
}

// findEarlier finishes the creations that keep a link which has given up its digest.
func (c *Creator) findEarlier(ctx context.Context, creations []*creation) error {
	var keeping []*creation
	var tokens []store.Token
	for _, cr := range creations {
		if cr.keepsEarlier && !cr.finished() {
			keeping = append(keeping, cr)
			tokens = append(tokens, c.digester.earlierToken(cr.digest))
		}
	}
	if len(keeping) == 0 {
		return nil
	}
	rows, err := c.store.ByTokens(ctx, tokens)
	if err != nil {
		return err
	}
	return c.reuse(ctx, keeping, rows)
}

// madeFor reports whether a link, active or not, still has a creation's fields.
func (c *Creator) madeFor(l *link.Link, cr *creation) bool {
	return l.LongURL == cr.row.LongURL && l.Owner == cr.row.Owner && c.digester.digest(l) == cr.digest
}
