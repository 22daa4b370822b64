package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"testing"
)

const crowd = 64

var generatedCode = regexp.MustCompile(`^[0-9a-zA-Z]{7}$`)

// More links are made than one segment has numbers, so a lease runs out under the load.
func TestCrowdCreatesWithoutErrorOrRepeatedCode(t *testing.T) {
	t.Parallel()
	const each = 170
	s := startServer(t)
	links := make([]link, crowd*each)
	together(t, crowd, func(client int) error {
		for i := client * each; i < (client+1)*each; i++ {
			l, resp, err := s.tryCreate(newLink{LongURL: example(i)})
			if err != nil || resp.status != http.StatusCreated || l.LongURL != example(i) || !generatedCode.MatchString(l.Code) {
				return fmt.Errorf("creating %s gave %v: %w", example(i), resp, err)
			}
			links[i] = l
		}
		return nil
	})
	distinct := slices.Compact(slices.Sorted(slices.Values(codes(links))))
	if len(distinct) != len(links) {
		t.Fatalf("%d links share %d codes", len(links), len(distinct))
	}
	if listed := slices.Sorted(slices.Values(codes(s.list("limit=1000")))); !slices.Equal(listed, distinct) {
		t.Errorf("the list has %d links, not the %d that were made", len(listed), len(distinct))
	}
	checkAll(t, links, s.public.follows)
}

// wantOneLink sends n from a crowd, and fails unless one of them makes a link
// and all the others are given it.
func wantOneLink(t *testing.T, s *server, n newLink) {
	t.Helper()
	got, statuses := make([]link, crowd), make([]int, crowd)
	together(t, crowd, func(client int) error {
		l, resp, err := s.tryCreate(n)
		got[client], statuses[client] = l, resp.status
		return err
	})
	slices.Sort(statuses)
	if want := append(slices.Repeat([]int{http.StatusOK}, crowd-1), http.StatusCreated); !slices.Equal(statuses, want) {
		t.Errorf("%+v got the statuses %v, want one 201 and otherwise 200", n, statuses)
	}
	if given := slices.Compact(codes(got)); len(given) != 1 {
		t.Errorf("%+v got the codes %q", n, given)
	}
}

func TestCrowdSendingOneRequestGetsOneLink(t *testing.T) {
	t.Parallel()
	const rounds = 10
	s := startServer(t)
	for round := range rounds {
		name := fmt.Sprint("round", round)
		wantOneLink(t, s, newLink{LongURL: example(name)})
		wantOneLink(t, s, newLink{LongURL: example(name), Alias: name})
		wantOneLink(t, s, newLink{LongURL: example(name), Reuse: new(false), IdempotencyKey: name})
	}
	if links := s.list(""); len(links) != 3*rounds {
		t.Errorf("%d links exist, want %d", len(links), 3*rounds)
	}
}

func TestOneOfACrowdWinsAnAlias(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for round := range 10 {
		spellings := []string{fmt.Sprint("prize", round)}
		if round%2 == 1 {
			spellings = append(spellings, fmt.Sprint("PRIZE", round))
		}
		winners := make(chan int, crowd)
		together(t, crowd, func(client int) error {
			_, _, err := s.tryCreate(newLink{LongURL: example(client), Alias: spellings[client%len(spellings)]})
			if err == nil {
				winners <- client
			} else if !isProblem(err, http.StatusConflict, "alias-taken") {
				return err
			}
			return nil
		})
		if len(winners) != 1 {
			t.Fatalf("%d clients won %q", len(winners), spellings)
		}
		s.wantRedirect(spellings[0], example(<-winners))
	}
}

// Visitors who are already asking for a code must not keep its old answer alive.
func TestChangesHoldAtOnceUnderVisits(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	for round := range 40 {
		alias, done := fmt.Sprint("moving", round), make(chan struct{})
		together(t, 5, func(client int) error {
			if client == 0 {
				defer close(done)
				return createAndMove(s, alias)
			}
			for {
				select {
				case <-done:
					return nil
				default:
				}
				if _, err := s.public.send(s.public.request(http.MethodGet, alias)); err != nil {
					return err
				}
			}
		})
	}
}

func createAndMove(s *server, alias string) error {
	l, _, err := s.tryCreate(newLink{LongURL: example(0), Alias: alias})
	for move := 1; err == nil; move++ {
		if err := s.public.follows(l); err != nil || move > 3 {
			return err
		}
		l, err = s.tryEdit(alias, change{LongURL: new(example(move))})
	}
	return err
}
