package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"duan/internal/files"
	"duan/internal/files/shorten"
	"duan/internal/lib/fault"
	"duan/internal/link"
)

// killing is a backend whose caller dies in its next call that writes, after a part of it was done.
type killing struct {
	files.Backend
	// share is the part, from 0 to 1.
	share float64
}

var errKilled = fault.Permanent(errors.New("killed"))

func (k killing) Sync(ctx context.Context, request link.Sync) (link.SyncResults, error) {
	if request.DryRun {
		return k.Backend.Sync(ctx, request)
	}
	request.Links = request.Links[:int(k.share*float64(len(request.Links)+1))]
	_, err := k.Backend.Sync(ctx, request)
	return link.SyncResults{}, cmp.Or(err, errKilled)
}

// randomSheet is a sheet that its owner keeps editing. A row is a customer's name, city, and any links.
type randomSheet struct {
	*rand.Rand
	withIDs       bool
	rows, removed [][]string
	customers     int
	options       shorten.Options
}

func (r *randomSheet) city() string { return []string{"Paris", "Rome", "Oslo"}[r.IntN(3)] }

func (r *randomSheet) add(links ...string) {
	r.customers++
	r.rows = append(r.rows, []string{fmt.Sprint("c", r.customers), r.city(), links[0], links[1]})
}

func (r *randomSheet) edit() {
	at := r.IntN(len(r.rows))
	switch r.IntN(8) {
	case 0:
		r.add("", "")
	case 1:
		r.add(r.rows[at][2:]...) // a row that was copied with its links
	case 2:
		if len(r.rows) > 2 {
			r.removed = append(r.removed, r.rows[at])
			r.rows = slices.Delete(r.rows, at, at+1)
		}
	case 3:
		r.rows, r.removed = append(r.rows, r.removed...), nil
	case 4:
		r.Shuffle(len(r.rows), func(i, j int) { r.rows[i], r.rows[j] = r.rows[j], r.rows[i] })
	case 5:
		r.options.Template = "https://example.com/" + []string{"offer", "shop/{city}", "{channel}?c={A}"}[r.IntN(3)]
	case 6:
		r.options.Tags = []string{r.city()}
	case 7:
		if r.withIDs {
			r.rows[at][1] = r.city()
		}
	}
}

func (r *randomSheet) text(withLinks bool) string {
	header := []string{"name", "city", "short_url_sms", "short_url_email"}
	if r.withIDs {
		header[0] = "id"
	}
	var text strings.Builder
	for _, row := range append([][]string{header}, r.rows...) {
		if !withLinks {
			row = row[:2]
		}
		fmt.Fprintln(&text, strings.Join(row, ","))
	}
	return text.String()
}

func TestEveryLinkStaysItsCustomersHoweverTheSheetIsEditedAndTheRunKilled(t *testing.T) {
	s := newSheets(t)
	for seed := range uint64(12) {
		r := &randomSheet{Rand: rand.New(rand.NewPCG(seed, 27)), withIDs: seed%2 == 0}
		r.options = spring("offer", "sms", "email")
		r.options.Campaign, r.options.Header = fmt.Sprint("seed ", seed), true
		for range 4 {
			r.add("", "")
		}
		written := make(map[string][]string)
		for range 12 {
			for range r.IntN(4) {
				r.edit()
			}
			r.options.Update = len(s.linksIn(r.options.Campaign)) > 0
			if r.IntN(3) == 0 {
				killed := &sheets{fixture: s.fixture, backend: killing{s.backend, r.Float64()}}
				if _, err := killed.try(r.text(false), "", r.options); !errors.Is(err, errKilled) {
					t.Fatalf("seed %d: the run ended with %v", seed, err)
				}
				continue
			}
			s.checkRun(r, written, r.text(r.IntN(2) == 0))
		}
		r.rows = append(r.rows, r.removed...)
		s.checkRun(r, written, r.text(false))
		s.wantCount(r.options.Campaign, 2*r.customers)
	}
}

// checkRun runs a sheet, and holds each row to the links that were written for its customer before.
func (s *sheets) checkRun(r *randomSheet, written map[string][]string, text string) {
	s.t.Helper()
	out, err := s.try(text, "", r.options)
	if err != nil {
		s.t.Fatalf("%s: %v, in\n%s", r.options.Campaign, err, text)
	}
	stored := s.linksIn(r.options.Campaign)
	for _, row := range r.rows {
		name := row[0]
		links := []string{cellOf(out, name+",", 2), cellOf(out, name+",", 3)}
		for other, theirs := range written {
			if (other == name) != slices.Equal(links, theirs) || other != name && (links[0] == theirs[0] || links[1] == theirs[1]) {
				s.t.Fatalf("%s: %s got %q, and %s had %q, in\n%s", r.options.Campaign, name, links, other, theirs, text)
			}
		}
		want := strings.NewReplacer("{city}", row[1], "{A}", name, "{channel}", "sms").Replace(r.options.Template)
		if got := stored[links[0]].LongURL; got != want {
			s.t.Fatalf("%s: %s's link leads to %q, want %q", r.options.Campaign, name, got, want)
		}
		written[name] = links
		copy(row[2:], links)
	}
}
