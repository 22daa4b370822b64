package mongostore

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"duan/internal/store"
)

// A sharded collection has no unique index but its id. So a link's token, fold
// and digest are each the id of a claim, in a collection of their own.
//
// The link is written first. A claim therefore counts only while its link is
// there and still wants it, and any other can be swept away by whoever needs it.
type claimDocument struct {
	ID   text `bson:"_id"`
	Link text `bson:"link"`
	// Created is the link's, which tells it from an earlier one under that id. It
	// is absent from a token that was tied to a link already settled.
	Created int64 `bson:"created,omitempty"`
}

const tokenPrefix = "t"

func tokenClaim(token store.Token) text { return textOf(tokenPrefix + token) }

func foldClaim(fold string) text { return textOf("f" + fold) }

func digestClaim(d store.Digest) text { return text("d" + d.String()) }

// claims returns what a link must win, in the order in which every link tries.
// Those that it does not need are empty.
func (d *linkDocument) claims() (claims [3]text) {
	if d.Token != "" {
		claims[0] = tokenPrefix + d.Token
	}
	if d.Fold != "" {
		claims[1] = foldClaim(d.Fold)
	}
	if d.Destination != 0 && d.Request != 0 {
		claims[2] = digestClaim(d.digest())
	}
	return claims
}

func (c *claimDocument) heldBy(d *linkDocument) bool {
	if d == nil || d.ID != c.Link || c.Created != 0 && c.Created != d.Created {
		return false
	}
	wanted := d.claims()
	return c.ID[:1] == tokenPrefix || slices.Contains(wanted[:], c.ID)
}

func linkOf(c *claimDocument) text { return c.Link }

func claimID(c *claimDocument) text { return c.ID }

// claim stores claims, and returns those that another link holds.
func (s *Store) claim(ctx context.Context, claims []*claimDocument) (lost []*claimDocument, err error) {
	for len(claims) > 0 {
		taken, err := insertNew(ctx, s.claims, claims)
		if err != nil || len(taken) == 0 {
			return lost, err
		}
		contested := mapped(taken, func(i int) *claimDocument { return claims[i] })
		standing, err := s.standing(ctx, mapped(contested, claimID))
		if err != nil {
			return nil, err
		}
		claims = nil
		for _, c := range contested {
			if holder := standing[c.ID]; holder == nil {
				claims = append(claims, c)
			} else if holder.Link != c.Link || holder.Created != 0 && holder.Created != c.Created {
				lost = append(lost, c)
			}
		}
	}
	return lost, nil
}

// standing returns the claims that count, and sweeps the others away.
func (s *Store) standing(ctx context.Context, ids []text) (map[text]*claimDocument, error) {
	claims, err := find[claimDocument](ctx, s.claims, byID(ids))
	if err != nil {
		return nil, err
	}
	links, err := s.peek(ctx, mapped(claims, linkOf))
	if err != nil {
		return nil, err
	}
	standing := make(map[text]*claimDocument, len(claims))
	for _, c := range claims {
		if c.heldBy(links[c.Link]) {
			standing[c.ID] = c
		} else if _, err := s.claims.DeleteOne(ctx, c); err != nil {
			return nil, err
		}
	}
	return standing, nil
}

// holders returns, for each claim in turn, the settled link that holds it or nil.
func (s *Store) holders(ctx context.Context, ids []text) ([]*store.Row, error) {
	claims, err := find[claimDocument](ctx, s.claims, byID(ids))
	if err != nil {
		return nil, err
	}
	links, err := s.read(ctx, mapped(claims, linkOf))
	found := make(map[text]*linkDocument, len(links))
	for i, d := range links {
		if claims[i].heldBy(d) {
			found[claims[i].ID] = d
		}
	}
	return rowsOf(store.InOrder(ids, found), err)
}

// ByFold implements store.Links.
func (s *Store) ByFold(ctx context.Context, fold string) (*store.Row, error) {
	return only(s.holders(ctx, []text{foldClaim(fold)}))
}

// ByDigests implements store.Links.
func (s *Store) ByDigests(ctx context.Context, digests []store.Digest) ([]*store.Row, error) {
	return s.holders(ctx, mapped(digests, digestClaim))
}

// ByTokens implements store.Links.
func (s *Store) ByTokens(ctx context.Context, tokens []store.Token) ([]*store.Row, error) {
	return s.holders(ctx, mapped(tokens, tokenClaim))
}

// Claim implements store.Links.
func (s *Store) Claim(ctx context.Context, claims []store.Claim) error {
	_, err := s.claim(ctx, mapped(claims, func(c store.Claim) *claimDocument {
		return &claimDocument{ID: tokenClaim(c.Token), Link: textOf(c.ID)}
	}))
	return err
}

// Claims implements store.Links.
func (s *Store) Claims(ctx context.Context, after store.Token, limit int) ([]store.Claim, error) {
	filter := doc(is("_id", doc(is("$gt", tokenClaim(after)), is("$lt", "u"))))
	for {
		claims, err := find[claimDocument](ctx, s.claims, filter, options.Find().SetSort(doc(is("_id", 1))).SetLimit(int64(limit)))
		if err != nil {
			return nil, err
		}
		standing, err := s.standing(ctx, mapped(claims, claimID))
		if err != nil || len(standing) == len(claims) {
			return mapped(claims, func(c *claimDocument) store.Claim {
				return store.Claim{Token: store.Token(c.ID[1:].raw()), ID: store.ID(c.Link.raw())}
			}), err
		}
	}
}
