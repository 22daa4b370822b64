package ledger

import (
	"context"
	"slices"
	"strings"

	"duan/internal/store"
)

// nameRange is the names that follow after, up to but not including before.
type nameRange struct {
	after, before string
}

// withPrefix returns the names that go on from a prefix, which ends in a slash.
func withPrefix(prefix string) nameRange {
	return nameRange{after: prefix, before: strings.TrimSuffix(prefix, "/") + "0"} // 0 follows the slash
}

// scan passes the records in some ranges to visit, in order, until it returns false. The ranges must
// not overlap. One read can settle many of them, so there are few reads if there are few records.
func scan(ctx context.Context, s store.Records, kind store.Kind, ranges []nameRange, visit func([]store.Record) (bool, error)) error {
	const smallestRead, largestRead = 16, 1024
	slices.SortFunc(ranges, func(a, b nameRange) int { return strings.Compare(a.after, b.after) })
	query := store.RecordQuery{Kind: kind, Limit: smallestRead}
	for len(ranges) > 0 {
		query.After = max(query.After, ranges[0].after)
		page, err := s.ListRecords(ctx, query)
		if err != nil {
			return err
		}
		var wanted []store.Record
		for _, r := range page {
			for len(ranges) > 0 && r.Name >= ranges[0].before {
				ranges = ranges[1:]
			}
			if len(ranges) > 0 && r.Name > ranges[0].after {
				wanted = append(wanted, r)
			}
			query.After = r.Name
		}
		more, err := visit(wanted)
		if err != nil || !more || len(page) < query.Limit {
			return err
		}
		if 2*len(wanted) > len(page) {
			query.Limit = min(4*query.Limit, largestRead)
		} else {
			query.Limit = smallestRead
		}
	}
	return nil
}
