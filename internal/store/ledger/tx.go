package ledger

import (
	"cmp"
	"slices"

	"duan/internal/store"
)

// Tx is one change of the ledger.
type Tx struct {
	ledger *Ledger
	get    store.RecordGetter
	// before and after have the orders as they were loaded and as they are now. nil is an absent one.
	before, after map[Key]*Order
	// erasedKeys has the key that each loaded order would have once erased.
	erasedKeys map[Key]Key
	changes    store.RecordChanges
}

func (l *Ledger) newTx(get store.RecordGetter) *Tx {
	return &Tx{ledger: l, get: get, before: map[Key]*Order{}, after: map[Key]*Order{}, erasedKeys: map[Key]Key{}}
}

// Load reads the orders that the change is about. Call it first, and once.
func (tx *Tx) Load(keys []Key) error {
	names := make([]string, 0, 2*len(keys))
	for _, key := range keys {
		tx.erasedKeys[key] = tx.ledger.erasedKey(key)
		names = append(names, string(key), string(tx.erasedKeys[key]))
	}
	records, err := tx.get(store.KindConversion, names)
	if err != nil {
		return err
	}
	for _, r := range records {
		order, err := DecodeOrder(r)
		if err != nil {
			return err
		}
		if order != nil {
			tx.before[order.Key], tx.after[order.Key] = order, order
		}
	}
	return nil
}

// Get returns a loaded order as it now is, also if it has been erased, or else nil.
func (tx *Tx) Get(key Key) *Order { return cmp.Or(tx.after[key], tx.after[tx.erasedKeys[key]]) }

// Put adds or replaces an order.
func (tx *Tx) Put(order *Order) { tx.after[order.Key] = order }

// Remove removes an order, and takes it out of the sums.
func (tx *Tx) Remove(order *Order) { tx.after[order.Key] = nil }

// finish works out the records that the change writes.
func (tx *Tx) finish() (store.RecordChanges, error) {
	sums := newSumChanges()
	for key, order := range tx.after {
		old := tx.before[key]
		if old == order {
			continue
		}
		if err := tx.writeOrder(key, order); err != nil {
			return store.RecordChanges{}, err
		}
		tx.writeIndex(old, order)
		sums.add(old, true)
		sums.add(order, false)
	}
	err := sums.write(tx)
	slices.SortFunc(tx.changes.Put, func(a, b store.Record) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return tx.changes, err
}

func (tx *Tx) writeOrder(key Key, order *Order) error {
	if order == nil {
		tx.delete(store.KindConversion, string(key))
		return nil
	}
	return put(tx, store.KindConversion, string(key), order)
}

func (tx *Tx) writeIndex(old, order *Order) {
	had, has := tx.ledger.indexNames(old), tx.ledger.indexNames(order)
	for _, name := range had {
		if !slices.Contains(has, name) {
			tx.delete(store.KindConversionIndex, name)
		}
	}
	for _, name := range has {
		if !slices.Contains(had, name) {
			tx.changes.Put = append(tx.changes.Put, store.Record{Kind: store.KindConversionIndex, Name: name, Version: 1})
		}
	}
}

func (tx *Tx) delete(kind store.Kind, name string) {
	tx.changes.Delete = append(tx.changes.Delete, store.Record{Kind: kind, Name: name})
}

func put[T any](tx *Tx, kind store.Kind, name string, body T) error {
	record, err := store.Encode(kind, name, body)
	record.Version = 1
	tx.changes.Put = append(tx.changes.Put, record)
	return err
}
