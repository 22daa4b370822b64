package storetest

import (
	"errors"
	"sync/atomic"

	"duan/internal/store"
)

var transactionChecks = []check{
	{"RunOneAtATime", transactionsRunOneAtATime},
	{"StoreNothingAfterAnError", transactionsStoreNothingAfterAnError},
	{"CustomersLinksAreFoundTogether", customersLinksAreFoundTogether},
}

func transactionsRunOneAtATime(t fixture) {
	t.must(t.store.PutRecord(t.Context(), store.Record{Kind: store.KindConversionRetry, Name: "doomed"}))
	var committed atomic.Int64
	t.race(func(int) error {
		committed.Add(1)
		return t.store.TransactRecords(t.Context(), func(get store.RecordGetter) (store.RecordChanges, error) {
			found, err := get(store.KindConversionSum, []string{"sum"})
			if err != nil {
				return store.RecordChanges{}, err
			}
			return store.RecordChanges{
				Put:    []store.Record{{Kind: store.KindConversionSum, Name: "sum", Version: 1, Body: append(found[0].Body, 'x')}},
				Delete: []store.Record{{Kind: store.KindConversionRetry, Name: "doomed"}},
			}, nil
		})
	})
	sum, err := t.store.GetRecord(t.Context(), store.KindConversionSum, "sum")
	t.must(err)
	if int64(len(sum.Body)) != committed.Load() {
		t.Errorf("%d transactions left %q", committed.Load(), sum.Body)
	}
	_, err = t.store.GetRecord(t.Context(), store.KindConversionRetry, "doomed")
	t.wantError("reading a deleted record", err, store.ErrNotFound)
}

func transactionsStoreNothingAfterAnError(t fixture) {
	refusal := errors.New("refused")
	err := t.store.TransactRecords(t.Context(), func(store.RecordGetter) (store.RecordChanges, error) {
		return store.RecordChanges{Put: []store.Record{{Kind: store.KindConversion, Name: "a", Version: 1}}}, refusal
	})
	t.wantError("the transaction", err, refusal)
	_, err = t.store.GetRecord(t.Context(), store.KindConversion, "a")
	t.wantError("reading its record", err, store.ErrNotFound)
}

func customersLinksAreFoundTogether(t fixture) {
	for _, externalID := range []string{"ada", "ada", "bo", "cy", ""} {
		row := newRow()
		row.ExternalID = externalID
		t.insert(row)
	}
	found := make(map[string]int)
	t.must(t.store.ByExternalIDs(t.Context(), []string{"ada", "bo", "nobody"}, func(row *store.Row) { found[row.ExternalID]++ }))
	if len(found) != 2 || found["ada"] != 2 || found["bo"] != 1 {
		t.Errorf("found %v, want two of ada's and one of bo's", found)
	}
}
