package sqlstore

import (
	"context"
	"database/sql"
	"math/bits"
	"slices"
	"strings"
)

// args is the arguments of a statement, as database/sql takes them.
type args = []any

// maxRows is the most rows or keys in one statement. Statements are only made
// for powers of two, so that few need preparing.
const maxRows = 128

// eachRow runs a query and calls scan on each row.
func eachRow(ctx context.Context, q querier, query string, a args, scan func(*sql.Rows) error) error {
	rows, err := q.QueryContext(ctx, query, a...)
	if err != nil {
		return markPermanent(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return markPermanent(rows.Err())
}

// affected runs a statement and returns how many rows it changed.
func affected(ctx context.Context, q querier, query string, a ...any) (int, error) {
	result, err := q.ExecContext(ctx, query, a...)
	if err != nil {
		return 0, err
	}
	n, err := result.RowsAffected()
	return int(n), err
}

// insertRows runs head, VALUES for each item, and tail. values appends an
// item's columns. It returns how many rows changed.
func insertRows[T any](ctx context.Context, q querier, head, tail string, items []T, values func(args, T) args) (int, error) {
	total := 0
	var a args
	for len(items) > 0 {
		size := min(maxRows, 1<<(bits.Len(uint(len(items)))-1))
		a = a[:0]
		for _, item := range items[:size] {
			a = values(a, item)
		}
		tuple := marks(len(a) / size)
		n, err := affected(ctx, q, head+" VALUES "+strings.Repeat(tuple+",", size-1)+tuple+tail, a...)
		if err != nil {
			return total, err
		}
		total, items = total+n, items[size:]
	}
	return total, nil
}

// withKeys calls run for each chunk of keys, with "(?,?,...)" and its arguments.
func withKeys[K any](keys []K, value func(K) any, run func(list string, a args) error) error {
	for chunk := range slices.Chunk(keys, maxRows) {
		a := make(args, 1<<bits.Len(uint(len(chunk)-1)))
		for i := range a {
			a[i] = value(chunk[min(i, len(chunk)-1)])
		}
		if err := run(marks(len(a)), a); err != nil {
			return err
		}
	}
	return nil
}

func marks(n int) string { return "(" + strings.Repeat("?,", n-1) + "?)" }

// raw passes text as bytes, so that no collation applies.
func raw[S ~string](s S) any { return append([]byte{}, s...) }

// rawOrNull keeps empty text out of partial and unique indexes.
func rawOrNull(s string) any {
	if s == "" {
		return nil
	}
	return []byte(s)
}

func numberOrNull(n int64) any {
	if n == 0 {
		return nil
	}
	return n
}

func bytesOrNull(b []byte) any {
	if len(b) == 0 {
		return nil
	}
	return b
}
