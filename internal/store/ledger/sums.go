package ledger

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"duan/internal/link"
	"duan/internal/store"
)

// Sums are kept for the same subjects as clicks are. Each subject has a record for each UTC day and
// rule, and links and the parts of campaigns also have one for all time.

// Total is a subject's sales for all time.
type Total struct {
	link.Sales
	// Converted is how many of a part's links have a conversion.
	Converted int64 `json:"converted,omitempty"`
}

// daySums are a day's sales, by the quarter of an hour within it.
type daySums map[store.Quarter]link.Sales

func totalName(subject store.Subject) string { return prefixOf(subject) + "all" }

func dayPrefix(subject store.Subject, q store.Quarter) string {
	return fmt.Sprintf("%s%07d/", prefixOf(subject), max(0, q/store.QuartersPerDay))
}

// Totals returns each subject's total in turn.
func Totals(ctx context.Context, s store.Records, subjects []store.Subject) ([]Total, error) {
	names := make([]string, len(subjects))
	for i, subject := range subjects {
		names[i] = totalName(subject)
	}
	totals := make([]Total, len(names))
	if len(names) == 0 {
		return totals, nil
	}
	records, err := s.GetRecords(ctx, store.KindConversionSum, names)
	if err != nil {
		return nil, err
	}
	for i, r := range records {
		if totals[i], err = decodeOrZero[Total](r); err != nil {
			return nil, err
		}
	}
	return totals, nil
}

// LinkTotals returns each link's total in turn.
func LinkTotals(ctx context.Context, s store.Records, ids []store.ID) ([]Total, error) {
	subjects := make([]store.Subject, len(ids))
	for i, id := range ids {
		subjects[i] = store.LinkSubject(id)
	}
	return Totals(ctx, s, subjects)
}

// Entry is a subject's sales in one quarter of an hour, by way of one rule.
type Entry struct {
	Quarter store.Quarter
	Rule    string
	link.Sales
}

// ReadSums passes the sales of some different subjects within a span to visit, in no order.
func ReadSums(ctx context.Context, s store.Records, subjects []store.Subject, span store.Span, visit func(Entry)) error {
	ranges := make([]nameRange, len(subjects))
	for i, subject := range subjects {
		ranges[i].after = strings.TrimSuffix(dayPrefix(subject, span.From), "/")
		ranges[i].before = withPrefix(dayPrefix(subject, span.To)).before
	}
	return scan(ctx, s, store.KindConversionSum, ranges, func(records []store.Record) (bool, error) {
		for _, r := range records {
			sums, err := store.Decode[daySums](r)
			if err != nil {
				return false, err
			}
			parts := strings.SplitN(r.Name, "/", 3)
			day, _ := strconv.ParseInt(parts[1], 10, 64)
			for within, sales := range sums {
				q := store.Quarter(day)*store.QuartersPerDay + within
				if span.From <= q && q < span.To {
					visit(Entry{Quarter: q, Rule: parts[2], Sales: sales})
				}
			}
		}
		return true, nil
	})
}

func decodeOrZero[T any](r store.Record) (body T, err error) {
	if r.Version == 0 {
		return body, nil
	}
	return store.Decode[T](r)
}
