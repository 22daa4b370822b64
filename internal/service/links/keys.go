package links

import (
	"cmp"
	"context"
	"slices"

	"duan/internal/link"
	"duan/internal/node/codes"
	"duan/internal/store"
)

// Keyed finds links by their idempotency keys, and gives links further keys.
type Keyed struct {
	store    store.Links
	digester *Digester
	ids      *codes.Keys
}

// CheckKeys refuses keys that are too long, or too many for one link.
func CheckKeys(keys []string) error {
	if len(keys) > link.MaxSyncKeys {
		return errTooManyKeys.New(link.MaxSyncKeys)
	}
	if slices.ContainsFunc(keys, func(key string) bool { return len(key) > maxIdempotencyKey }) {
		return errIdempotencyKeyTooLong.New(maxIdempotencyKey)
	}
	return nil
}

// Find returns, for each of an owner's keys in turn, its link or nil.
func (k *Keyed) Find(ctx context.Context, owner link.Owner, keys []string) ([]*store.Row, error) {
	tokens := make([]store.Token, len(keys))
	for i, key := range keys {
		tokens[i] = k.digester.token(owner, key)
	}
	return k.store.ByTokens(ctx, tokens)
}

// NewKey is a further key for a link.
type NewKey struct {
	Key string
	Ref link.Ref
}

// Add has keys of an owner lead to links. A key that leads to a link already stays as it is.
func (k *Keyed) Add(ctx context.Context, owner link.Owner, keys []NewKey) error {
	claims := make([]store.Claim, len(keys))
	for i, key := range keys {
		claims[i] = store.Claim{Token: k.digester.token(owner, key.Key), ID: k.ids.ID(key.Ref)}
	}
	return claimAll(ctx, k.store, claims)
}

func claimAll(ctx context.Context, links store.Links, claims []store.Claim) error {
	// Tokens are random. In order, each batch changes only its own part of the index.
	slices.SortFunc(claims, func(a, b store.Claim) int { return cmp.Compare(a.Token, b.Token) })
	for batch := range slices.Chunk(claims, writeBatch) {
		if err := links.Claim(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// Keyed returns the part of the service that works with idempotency keys.
func (s *Service) Keyed() *Keyed { return &Keyed{store: s.store, digester: s.Digester, ids: s.Keys} }
