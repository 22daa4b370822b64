package sqlstore

import (
	"context"
	"database/sql"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/tally"
)

const countColumns = "subject, quarter, owner, channel, campaign_number, clicks, bots, first_click, click_span, visitors, shares"

const selectCounts = "SELECT " + countColumns + " FROM duan_counts WHERE "

func eachCount(ctx context.Context, q querier, query string, a args, visit func(store.Count)) error {
	var subject, channel, visitors, shares sql.RawBytes
	var quarter, owner int64
	var campaign sql.NullInt64
	var total tally.Total
	var times clickTimes
	columns := args{
		&subject, &quarter, &owner, &channel, &campaign,
		&total.Clicks, &total.Bots, &times.first, &times.span, &visitors, &shares,
	}
	return eachRow(ctx, q, query, a, func(rows *sql.Rows) (err error) {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		c := store.Count{Subject: store.Subject(subject), Quarter: store.Quarter(quarter), Owner: link.Owner(owner), Channel: string(channel)}
		c.Campaign = store.CampaignNumber(campaign.Int64)
		c.Total = total
		c.Visitors = tally.Visitors(visitors)
		c.First, c.Last = times.since(c.Quarter.Second())
		if c.Shares, err = tally.Decode(shares); err == nil {
			visit(c.Dated())
		}
		return err
	})
}

func readCounts(ctx context.Context, q querier, subjects []store.Subject, span store.Span, visit func(store.Count)) error {
	return withKeys(subjects, raw, func(list string, a args) error {
		query := selectCounts + "subject IN " + list + " AND quarter >= ? AND quarter < ?"
		return eachCount(ctx, q, query, append(a, int64(span.From), int64(span.To)), visit)
	})
}

// ReadCounts implements store.Counts.
func (s *Store) ReadCounts(ctx context.Context, subjects []store.Subject, span store.Span, visit func(store.Count)) error {
	return readCounts(ctx, s.scans, subjects, span, visit)
}

// Subjects implements store.Counts.
func (s *Store) Subjects(ctx context.Context, after store.Subject, limit int) (subjects []store.Subject, err error) {
	query := "SELECT DISTINCT subject FROM duan_counts WHERE subject > ? ORDER BY subject LIMIT ?"
	err = eachRow(ctx, s.scans, query, args{raw(after), limit}, func(rows *sql.Rows) error {
		var subject sql.RawBytes
		err := rows.Scan(&subject)
		subjects = append(subjects, store.Subject(subject))
		return err
	})
	return subjects, err
}
