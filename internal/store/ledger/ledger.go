package ledger

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"

	"duan/internal/store"
)

// Ledger reads and changes orders. It is safe for concurrent use.
type Ledger struct {
	store  store.Store
	secret [32]byte
}

// New returns the ledger in a store. The secret keeps the ids of customers and of erased orders from being guessed.
func New(s store.Store, secret [32]byte) *Ledger { return &Ledger{store: s, secret: secret} }

func (l *Ledger) hide(text string) string {
	mac := hmac.New(sha256.New, l.secret[:])
	mac.Write([]byte(text))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:15])
}

// erasedKey is where an order lies once it has been erased. It can still be found by whoever sends
// its id again, so that an old sheet neither counts it twice nor brings its ids back.
func (l *Ledger) erasedKey(key Key) Key { return KeyOf(key.Owner(), erasedMark+l.hide(string(key))) }

// Erased returns an order without its own id and its customer's. It adds the same to every sum.
func (l *Ledger) Erased(o Order) *Order {
	o.Key = l.erasedKey(o.Key)
	o.ExternalID, o.Named, o.ClickID = "", nil, ""
	return &o
}

// Get returns, for each key in turn, its order or nil. The order may have been erased.
func (l *Ledger) Get(ctx context.Context, keys []Key) ([]*Order, error) {
	tx := l.newTx(l.getter(ctx))
	err := tx.Load(keys)
	orders := make([]*Order, len(keys))
	for i, key := range keys {
		orders[i] = tx.Get(key)
	}
	return orders, err
}

func (l *Ledger) getter(ctx context.Context) store.RecordGetter {
	return func(kind store.Kind, names []string) ([]store.Record, error) {
		return l.store.GetRecords(ctx, kind, names)
	}
}

// Change stores all that change does, or nothing. It may call change more than once.
func (l *Ledger) Change(ctx context.Context, change func(*Tx) error) error {
	return l.store.TransactRecords(ctx, func(get store.RecordGetter) (store.RecordChanges, error) {
		tx := l.newTx(get)
		if err := change(tx); err != nil {
			return store.RecordChanges{}, err
		}
		return tx.finish()
	})
}

// Rehearse runs a change, and stores nothing.
func (l *Ledger) Rehearse(ctx context.Context, change func(*Tx) error) error {
	return change(l.newTx(l.getter(ctx)))
}
