package codes

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"duan/internal/store"
)

// Kind is a value of --codes.
type Kind string

// The kinds of generator.
const (
	KindCounter   Kind = "counter"
	KindHash      Kind = "hash"
	KindRandom    Kind = "random"
	KindSnowflake Kind = "snowflake"
	KindUUID      Kind = "uuid"
)

// Order is a value of --code-order.
type Order string

// The orders of numbered codes.
const (
	Scrambled Order = "scrambled"
	Plain     Order = "plain"
)

const (
	maxLength = 64
	// minScrambled is the fewest values that NIST allows FF1 to permute.
	minScrambled = 1_000_000
)

// Options are the settings that choose and shape codes.
type Options struct {
	Codes        Kind   `default:"counter" enum:"counter,hash,random,snowflake,uuid" help:"How codes are made: counter, hash, random, snowflake or uuid."`
	CodeLength   int    `default:"7" help:"The shortest generated code, before filler and check characters. Codes grow when a length is used up."`
	CodeOrder    Order  `default:"scrambled" enum:"scrambled,plain" help:"For counter and snowflake: scrambled or plain. Scrambled needs a million codes or more at that length."`
	CodeStart    uint64 `default:"0" help:"The counter's lowest number."`
	CodeAlphabet string `default:"base62" help:"base62, shuffled, lowercase, readable (no look-alikes), or the characters themselves."`
	CodeCheck    bool   `help:"Append a check character."`
	CodeFiller   []int  `placeholder:"PLACE" help:"Places, from 1, at which a random character is inserted, such as 1,3,5."`
	Hash         Hash   `default:"murmur3" enum:"murmur3,murmur3-32,crc32,md5,sha1,sha256" help:"For --codes hash: murmur3, murmur3-32, crc32, md5, sha1 or sha256."`
	SegmentSize  uint64 `default:"10000" help:"Numbers that the counter leases at once. 1, with no pool, is a plain database counter."`
	Stripe       Stripe `placeholder:"I/N" help:"This node counts I, I+N, I+2N and so on."`
	PoolSize     int    `default:"3000" help:"Codes made ahead of need by counter and snowflake. 0: no pool."`
}

// OwnStripe returns the numbers that this node counts: all, without --stripe.
func (o *Options) OwnStripe() Stripe { return cmp.Or(o.Stripe, Stripe{Step: 1}) }

// Check returns an error that names the first setting which cannot work.
func (o *Options) Check() error {
	switch {
	case o.CodeLength < 1 || o.CodeLength > maxLength:
		return fmt.Errorf("--code-length must be from 1 to %d", maxLength)
	case o.SegmentSize < 1 || o.SegmentSize > 1e12:
		return errors.New("--segment-size must be from 1 to 10^12")
	case o.PoolSize < 0 || o.PoolSize > 1_000_000:
		return errors.New("--pool-size must be from 0 to 1000000")
	case o.CodeStart > maxNumber/2:
		return errors.New("--code-start must be at most 2^61")
	case o.Codes != KindCounter && (o.Stripe != Stripe{} || o.CodeStart != 0):
		return fmt.Errorf("--stripe and --code-start are for --codes counter, not --codes %s", o.Codes)
	}
	s, err := o.shape(Secret{})
	if err != nil || o.CodeOrder == Plain || o.Codes != KindCounter && o.Codes != KindSnowflake {
		return err
	}
	radix := len(s.alphabet)
	shortest, longest := digitsFor(math.Log2(minScrambled), radix), Secret{}.Scrambler(radix).MaxLen()
	if length := o.length(radix); length < shortest || length > longest {
		return fmt.Errorf("--code-order scrambled needs a --code-length from %d to %d with this alphabet; change that, or use --code-order plain", shortest, longest)
	}
	return nil
}

// length returns the fewest digits that a code has.
func (o *Options) length(radix int) int {
	switch o.Codes {
	case KindUUID:
		return max(o.CodeLength, digitsFor(128, radix))
	case KindSnowflake:
		// Ids have had more than 56 bits since before the first release.
		return max(o.CodeLength, digitsFor(56, radix))
	default:
		return o.CodeLength
	}
}

func (o *Options) shape(secret Secret) (s shape, err error) {
	s = shape{filler: slices.Sorted(slices.Values(o.CodeFiller)), check: o.CodeCheck}
	if s.alphabet, err = alphabet(o.CodeAlphabet, secret); err != nil {
		return s, err
	}
	last := o.length(len(s.alphabet)) + len(s.filler)
	for i, place := range s.filler {
		if place < 1 || place > last || i > 0 && place == s.filler[i-1] || len(s.filler) > maxLength {
			return s, fmt.Errorf("--code-filler needs up to %d different places from 1 to %d", maxLength, last)
		}
	}
	return s, nil
}

// Parts are what generators are made from. Leaser is needed by the counter alone, and Guard may be nil.
type Parts struct {
	Secret  Secret
	Records store.Records
	Leaser  Leaser
	Guard   *Guard
	Now     func() time.Time
}

// New returns the generator that the options describe.
func New(o Options, parts Parts) (Generator, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	s, err := o.shape(parts.Secret)
	if err != nil {
		return nil, err
	}
	written := numerals{radix: len(s.alphabet), length: o.length(len(s.alphabet))}
	if o.CodeOrder != Plain {
		written.scrambler = parts.Secret.Scrambler(written.radix)
	}
	switch o.Codes {
	case KindRandom:
		return random{newGrowing(s, written.length)}, nil
	case KindUUID:
		return uuid{newGrowing(s, written.length)}, nil
	case KindHash:
		return &hashed{growing: newGrowing(s, written.length), newHash: hashes[o.Hash], salt: parts.Secret.Derive("hash")}, nil
	}
	start := func() Generator {
		if o.Codes == KindSnowflake {
			return o.pooled(&snowflake{numerals: written, shape: s, records: parts.Records, now: parts.Now})
		}
		numbers := &segments{leaser: parts.Leaser, stripe: o.OwnStripe(), size: o.SegmentSize, floor: o.CodeStart}
		return o.pooled(&counter{numbers: numbers, numerals: written, shape: s})
	}
	if parts.Guard == nil {
		return start(), nil
	}
	return guardGenerator(parts.Guard, start), nil
}

func (o *Options) pooled(source leased) Generator {
	if o.PoolSize == 0 {
		return source
	}
	return startPool(source, o.PoolSize)
}

// Mistyped returns a test of whether a code that no link has looks like one of
// ours with a wrong character. Without a check character none does.
func (o *Options) Mistyped(secret Secret) func(code string) bool {
	s, err := o.shape(secret)
	if err != nil || !s.check {
		return func(string) bool { return false }
	}
	shortest := o.length(len(s.alphabet)) + s.extra()
	return func(code string) bool {
		return len(code) >= shortest-1 && len(code) <= shortest+3 && strings.Trim(code, usable) == "" && !s.passes(code)
	}
}
