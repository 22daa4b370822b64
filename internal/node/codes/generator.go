package codes

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"duan/internal/store"
)

// Want describes the code that a new link needs.
type Want struct {
	// Request identifies the link's owner and fields. It is empty if the link
	// cannot be reused.
	Request []byte
	// Clashes is how many codes this link has already found taken, and Taken is
	// the last of them.
	Clashes int
	Taken   string
}

// Generator makes codes. It is safe for concurrent use.
type Generator interface {
	Next(ctx context.Context, want Want) (string, error)
	// Close stops background work, and hands back what was leased but not used.
	Close(ctx context.Context) error
}

const secretName = "secret"

type secretRecord struct {
	Secret []byte `json:"secret"`
}

// LoadSecret returns the store's secret, and makes it if the store is new.
func LoadSecret(ctx context.Context, s store.Store) (Secret, error) {
	// Links are looked for first: another node makes the secret before any link.
	some, err := s.List(ctx, store.Query{Limit: 1})
	if err != nil {
		return Secret{}, err
	}
	record, err := store.Modify(ctx, s, store.KindSystem, secretName, func(r *secretRecord) error {
		switch {
		case r.Secret != nil:
			return store.ErrUnchanged
		case len(some) > 0:
			return errors.New("the store has links but no secret, without which they cannot be found; restore it from a backup")
		}
		r.Secret = make([]byte, len(Secret{}))
		_, err := rand.Read(r.Secret)
		return err
	})
	if err != nil {
		return Secret{}, err
	}
	if len(record.Secret) != len(Secret{}) {
		return Secret{}, fmt.Errorf("the store's secret has %d bytes; restore it from a backup", len(record.Secret))
	}
	return Secret(record.Secret), nil
}
