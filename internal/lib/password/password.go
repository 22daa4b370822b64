// Package password hashes and checks passwords with Argon2id. Each hash takes
// much memory and time on purpose, so only a few run at once, and a flood of
// guesses cannot crowd out redirects.
package password

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"duan/internal/lib/fault"
)

// MaxLength is the most bytes in a password.
const MaxLength = 256

const (
	maxWaiting = 256
	maxWait    = 8 * time.Second
	costFormat = "m=%d,t=%d,p=%d"
	prefix     = "$argon2id$v=19$"
)

// cost is Argon2's memory in KiB, passes and lanes.
type cost struct {
	memory, passes uint32
	lanes          uint8
}

// usual is the least that OWASP advises. Hashes from elsewhere may go up to most.
var usual, most = cost{19 << 10, 2, 1}, cost{64 << 10, 4, 4}

var errBusy = errPasswordsBusy.New().After(2 * time.Second)

// Hasher is safe for concurrent use.
type Hasher struct {
	slots   chan struct{}
	waiting atomic.Int64
}

// NewHasher returns a Hasher that keeps to half of the processors.
func NewHasher() *Hasher {
	return &Hasher{slots: make(chan struct{}, min(max(runtime.GOMAXPROCS(0)/2, 1), 4))}
}

func (h *Hasher) inTurn(ctx context.Context, work func() error) error {
	defer h.waiting.Add(-1)
	if h.waiting.Add(1) > maxWaiting {
		return errBusy
	}
	select {
	case h.slots <- struct{}{}:
		defer func() { <-h.slots }()
		return work()
	case <-time.After(maxWait):
		return errBusy
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Keyboards differ in how they compose accents, so passwords are put in NFC.
func derive(password string, salt []byte, c cost, size int) []byte {
	return argon2.IDKey([]byte(norm.NFC.String(password)), salt, c.passes, c.memory, c.lanes, uint32(size))
}

// Hash returns the hash of a password, in the PHC string format.
func (h *Hasher) Hash(ctx context.Context, password string) (hash string, err error) {
	if len(password) > MaxLength {
		return "", errPasswordTooLong.New(MaxLength).In("password")
	}
	err = h.inTurn(ctx, func() error {
		salt := []byte(rand.Text()[:16])
		hash = prefix + fmt.Sprintf(costFormat, usual.memory, usual.passes, usual.lanes) + "$" +
			base64.RawStdEncoding.EncodeToString(salt) + "$" + base64.RawStdEncoding.EncodeToString(derive(password, salt, usual, 32))
		return nil
	})
	return hash, err
}

// Tries is a limit on wrong passwords.
type Tries interface {
	// Allow returns an error if there have been too many.
	Allow(ctx context.Context) error
	// Wrong counts one.
	Wrong(ctx context.Context)
}

// Verify reports whether a password has the given hash. The limit is asked again
// when the guess gets its turn, so that guesses sent together do not all pass it.
func (h *Hasher) Verify(ctx context.Context, hash, password string, tries Tries) (right bool, err error) {
	p, err := parse(hash)
	if err != nil {
		return false, err
	}
	if err := tries.Allow(ctx); err != nil {
		return false, err
	}
	err = h.inTurn(ctx, func() error {
		if err := tries.Allow(ctx); err != nil {
			return err
		}
		right = len(password) <= MaxLength && subtle.ConstantTimeCompare(derive(password, p.salt, p.cost, len(p.sum)), p.sum) == 1
		if !right {
			tries.Wrong(ctx)
		}
		return nil
	})
	return right, err
}

// Check returns an error unless a hash from elsewhere is safe to verify.
func Check(hash string) error {
	if _, err := parse(hash); err != nil {
		return fault.Explain(err).In("passwordHash")
	}
	return nil
}

type parsed struct {
	cost
	salt, sum []byte
}

func parse(hash string) (p parsed, err error) {
	rest, known := strings.CutPrefix(hash, prefix)
	parts := strings.Split(rest, "$")
	if !known || len(parts) != 3 || len(hash) > 256 {
		return p, errHashNotArgon2.New()
	}
	_, errCost := fmt.Sscanf(parts[0], costFormat, &p.memory, &p.passes, &p.lanes)
	salt, errSalt := base64.RawStdEncoding.DecodeString(parts[1])
	sum, errSum := base64.RawStdEncoding.DecodeString(parts[2])
	switch {
	case errors.Join(errCost, errSalt, errSum) != nil || len(sum) < 16 || p.passes < 1 || p.lanes < 1:
		return p, errHashDamaged.New()
	case p.memory > most.memory || p.passes > most.passes || p.lanes > most.lanes:
		return p, errHashTooCostly.New(fmt.Sprintf(costFormat, most.memory, most.passes, most.lanes))
	}
	p.salt, p.sum = salt, sum
	return p, nil
}
