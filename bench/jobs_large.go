package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"
)

const topTen = 10

// timeLargeStore times the jobs that grow with the store.
func timeLargeStore(ctx context.Context, d *duan) ([]timing, error) {
	size := scaled(5_000_000)
	oldest, clicked, err := fillLargeStore(ctx, d, size)
	if err != nil {
		return nil, err
	}
	if err := d.restart(ctx); err != nil {
		return nil, err
	}
	cpu, err := d.settle(ctx)
	if err != nil {
		return nil, err
	}
	timings := []timing{{job: fmt.Sprintf("CPU after a start, at %d links", size), target: "3 s", cpu: cpu}}

	word, err := d.timed("The oldest link by a word", "4 times", func() error {
		return d.checkList(ctx, url.Values{"q": {"needle"}}, []string{oldest.code})
	})
	if err != nil {
		return timings, err
	}
	status, err := d.timed("A status that none has", "4 times", func() error {
		return d.checkList(ctx, url.Values{"status": {"disabled"}}, nil)
	})
	if err != nil {
		return timings, err
	}
	timings = append(timings, word, status)

	top, err := timeTopTen(ctx, d, clicked)
	if err != nil {
		return timings, err
	}
	return append(timings, top), nil
}

// fillLargeStore makes a campaign whose oldest link alone has a title, and picks a tenth of it to click.
func fillLargeStore(ctx context.Context, d *duan, size int) (oldest made, clicked []made, err error) {
	const fields = `,"campaign":"spring","channel":"sms"`
	d.fields = fields + `,"title":"A needle"`
	if err := d.createBatches(ctx, size, 1, func(l made) { oldest = l }); err != nil {
		return oldest, nil, err
	}
	d.fields = fields
	clicked = make([]made, (size+clickedShare-1)/clickedShare)
	err = d.createBatches(ctx, 0, size, func(l made) {
		if l.serial%clickedShare == 0 {
			clicked[l.serial/clickedShare] = l
		}
	})
	return oldest, clicked, err
}

// checkList follows a list to its end.
func (d *duan) checkList(ctx context.Context, query url.Values, want []string) error {
	var all []string
	for {
		body, err := d.ask(ctx, http.MethodGet, "/api/v1/links?"+query.Encode(), nil)
		if err != nil {
			return err
		}
		var page struct {
			Links []struct{ Code string }
			Next  string
		}
		if err := json.Unmarshal(body, &page); err != nil {
			return err
		}
		for _, l := range page.Links {
			all = append(all, l.Code)
		}
		if page.Next == "" {
			break
		}
		query.Set("cursor", page.Next)
	}
	if !slices.Equal(all, want) {
		return fmt.Errorf("the list has %.100q, want %q", all, want)
	}
	return nil
}

// timeTopTen clicks each link once, and ten of them again.
func timeTopTen(ctx context.Context, d *duan, clicked []made) (timing, error) {
	leaders := clicked[:min(topTen, len(clicked))]
	if err := d.warm(ctx, publicListener, slices.Concat(clicked, leaders)); err != nil {
		return timing{}, err
	}
	var waits delays
	for range tagQueries {
		start := time.Now()
		body, err := d.ask(ctx, http.MethodGet, "/api/v1/stats/top", nil)
		if err != nil {
			return timing{}, err
		}
		waits = append(waits, time.Since(start))
		for _, l := range leaders {
			if !bytes.Contains(body, []byte(l.code)) {
				return timing{}, fmt.Errorf("the top ten lack %s: %.300s", l.code, body)
			}
		}
	}
	slices.Sort(waits)
	job := fmt.Sprintf("The top ten of %d clicked links", len(clicked))
	return timing{job: job, target: "50 ms", elapsed: waits.percentile(50)}, nil
}
