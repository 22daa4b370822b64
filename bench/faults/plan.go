package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// fault is one thing that goes wrong, and is then mended.
type fault struct {
	kind *kind
	// node is the index of the node that it strikes, if it strikes one.
	node int
	// after is its start within its round.
	after, lasts time.Duration
}

func (f fault) String() string {
	if f.kind.part.isOfNode() {
		return fmt.Sprintf("%s %d after %v for %v", f.kind.name, f.node, f.after, f.lasts)
	}
	return fmt.Sprintf("%s after %v for %v", f.kind.name, f.after, f.lasts)
}

func (f fault) clashesWith(other fault) bool {
	return f.kind.part == other.kind.part && (f.node == other.node || !f.kind.part.isOfNode())
}

// round is faults that start close together, after a calm.
type round struct {
	calm   time.Duration
	faults []fault
}

// plan returns the same rounds for the same arguments. Kinds are dealt from a shuffled
// deck, so that a short run has most of them.
func plan(seed uint64, faults int, e engine) (rounds []round) {
	random := rand.New(rand.NewPCG(seed, 0))
	if e.isEmbedded() {
		faults-- // For the move.
	}
	var deck []*kind
	for faults > 0 {
		r := round{calm: calmLength(random)}
		// Faults of one round mostly strike one node, where they can compound.
		usual := random.IntN(e.nodes())
		for range min(faults, pick(random, []int{1, 1, 2, 3})) {
			if len(deck) == 0 {
				deck = shuffledDeck(random, e)
			}
			next := fault{kind: deck[0], node: usual, lasts: faultLength(random)}
			next.after = between(random, 0, 500*time.Millisecond)
			if random.IntN(4) == 0 {
				next.node = random.IntN(e.nodes())
			}
			if slices.ContainsFunc(r.faults, next.clashesWith) {
				break
			}
			r.faults = append(r.faults, next)
			deck = deck[1:]
		}
		rounds = append(rounds, r)
		faults -= len(r.faults)
	}
	if e.isEmbedded() {
		move := round{calm: time.Second, faults: []fault{{kind: moveLive}}}
		rounds = slices.Insert(rounds, len(rounds)*9/10, move)
	}
	return rounds
}

func shuffledDeck(random *rand.Rand, e engine) (deck []*kind) {
	for _, k := range kinds {
		copies := k.weight
		if k == killNode && e.nodes() == 1 {
			// Each crash of an only node excuses seconds of all clicks.
			copies = pick(random, []int{0, 0, 0, 0, 0, 1})
		}
		if k.appliesTo(e) {
			deck = append(deck, slices.Repeat([]*kind{k}, copies)...)
		}
	}
	random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
}

// calmLength is sometimes long enough that the next crash excuses few clicks.
func calmLength(random *rand.Rand) time.Duration {
	if random.IntN(3) == 0 {
		return between(random, clickDelay, clickDelay+time.Second)
	}
	return between(random, 100*time.Millisecond, time.Second)
}

// faultLength is mostly short. Some outlast a node's patience with the log of changes
// and with a visit, and a few its patience with a commit.
func faultLength(random *rand.Rand) time.Duration {
	switch percent := random.IntN(100); {
	case percent < 1:
		return between(random, 13*time.Second, 17*time.Second)
	case percent < 10:
		return between(random, 3*time.Second, 5*time.Second)
	default:
		return between(random, 200*time.Millisecond, 1500*time.Millisecond)
	}
}

func between(random *rand.Rand, low, high time.Duration) time.Duration {
	return (low + time.Duration(random.Int64N(int64(high-low)))).Round(time.Millisecond)
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
