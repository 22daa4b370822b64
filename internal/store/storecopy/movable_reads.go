package storecopy

import (
	"context"
	"time"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// Reads are never paused. Movable embeds no store, so that a write which is added to the
// contract cannot pass it unnoticed.

func (m *Movable) Get(ctx context.Context, id store.ID) (*store.Row, error) {
	return m.current().Get(ctx, id)
}

func (m *Movable) GetMany(ctx context.Context, ids []store.ID) ([]*store.Row, error) {
	return m.current().GetMany(ctx, ids)
}

func (m *Movable) ByExternalIDs(ctx context.Context, externalIDs []string, visit func(*store.Row)) error {
	return m.current().ByExternalIDs(ctx, externalIDs, visit)
}

func (m *Movable) ByFold(ctx context.Context, fold string) (*store.Row, error) {
	return m.current().ByFold(ctx, fold)
}

func (m *Movable) ByDigests(ctx context.Context, digests []store.Digest) ([]*store.Row, error) {
	return m.current().ByDigests(ctx, digests)
}

func (m *Movable) ByTokens(ctx context.Context, tokens []store.Token) ([]*store.Row, error) {
	return m.current().ByTokens(ctx, tokens)
}

func (m *Movable) Claims(ctx context.Context, after store.Token, limit int) ([]store.Claim, error) {
	return m.current().Claims(ctx, after, limit)
}

func (m *Movable) List(ctx context.Context, q store.Query) ([]*store.Row, error) {
	return m.current().List(ctx, q)
}

func (m *Movable) Between(ctx context.Context, from, to store.ID, limit int) ([]*store.Row, error) {
	return m.current().Between(ctx, from, to, limit)
}

func (m *Movable) HasLinks(ctx context.Context, domain string) (bool, error) {
	return m.current().HasLinks(ctx, domain)
}

func (m *Movable) Totals(ctx context.Context, ids []store.ID) ([]tally.Total, error) {
	return m.current().Totals(ctx, ids)
}

func (m *Movable) ReadCounts(ctx context.Context, of []store.Subject, span store.Span, visit func(store.Count)) error {
	return m.current().ReadCounts(ctx, of, span, visit)
}

func (m *Movable) Top(ctx context.Context, q store.TopQuery) ([]store.Ranked, error) {
	return m.current().Top(ctx, q)
}

// RankTotals is no write that a move must repeat, since a target ranks the counts that it is given.
func (m *Movable) RankTotals(ctx context.Context, after store.ID) (store.ID, error) {
	return m.current().RankTotals(ctx, after)
}

func (m *Movable) Subjects(ctx context.Context, after store.Subject, limit int) ([]store.Subject, error) {
	return m.current().Subjects(ctx, after, limit)
}

func (m *Movable) CampaignParts(ctx context.Context, q store.PartQuery) ([]store.CampaignPart, error) {
	return m.current().CampaignParts(ctx, q)
}

func (m *Movable) GetRecord(ctx context.Context, kind store.Kind, name string) (store.Record, error) {
	return m.current().GetRecord(ctx, kind, name)
}

func (m *Movable) GetRecords(ctx context.Context, kind store.Kind, names []string) ([]store.Record, error) {
	return m.current().GetRecords(ctx, kind, names)
}

func (m *Movable) ListRecords(ctx context.Context, q store.RecordQuery) ([]store.Record, error) {
	return m.current().ListRecords(ctx, q)
}

// CampaignStart implements store.Campaigns.
func (m *Movable) CampaignStart(ctx context.Context, owner link.Owner, name string) (time.Time, error) {
	return m.current().CampaignStart(ctx, owner, name)
}
