package store

import "context"

// TransactionLock is the system record that transactions lock.
var TransactionLock = Record{Kind: KindSystem, Name: "transactions", Version: 1}

// RecordGetter is Records.GetRecords within a transaction.
type RecordGetter func(kind Kind, names []string) ([]Record, error)

// RecordChanges are what a transaction writes. No record is in them twice.
type RecordChanges struct {
	// Put are stored as they are, versions included, and Delete need only their kinds and names.
	Put, Delete []Record
}

// Transactions changes several records together.
type Transactions interface {
	// TransactRecords stores all the changes that decide returns, or none of them. Transactions run
	// one at a time across all nodes, so they suit records that nothing else writes. decide may be
	// called more than once, and must reach the store only through get.
	TransactRecords(ctx context.Context, decide func(get RecordGetter) (RecordChanges, error)) error
}

// NamesByKind returns the names of some records.
func NamesByKind(records []Record) map[Kind][]string {
	names := make(map[Kind][]string)
	for _, r := range records {
		names[r.Kind] = append(names[r.Kind], r.Name)
	}
	return names
}
