package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"golang.org/x/sync/errgroup"
)

const (
	// pageSize is the most links that the API takes or lists at once.
	pageSize = 1000
	// batchClients is how many batches are in flight.
	batchClients = 8
)

// made is a link to destination(serial).
type made struct {
	code   string
	serial int
}

// seed shortens the first n destinations, and returns their links in order.
func (d *duan) seed(ctx context.Context, n int) ([]made, error) {
	links := make([]made, n)
	return links, d.createBatches(ctx, 0, n, func(l made) { links[l.serial] = l })
}

// createBatches shortens n destinations from first on. keep is called concurrently.
func (d *duan) createBatches(ctx context.Context, first, n int, keep func(made)) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(batchClients)
	for at := first; at < first+n && ctx.Err() == nil; at += pageSize {
		group.Go(func() error { return d.createBatch(ctx, at, min(pageSize, first+n-at), keep) })
	}
	return group.Wait()
}

// campaignFields puts a link in a campaign of 100,000, with one of two channels and a customer's id.
func campaignFields(serial int) string {
	channel := [...]string{"sms", "email"}[serial%2]
	return fmt.Sprintf(`,"campaign":"spring-%d","channel":"%s","externalID":"C%09d"`, serial/100_000, channel, serial)
}

func (d *duan) createBatch(ctx context.Context, first, n int, keep func(made)) error {
	body := []byte(`{"links":[`)
	for i := range n {
		body = fmt.Appendf(body, `{"longURL":"%s"%s},`, destination(first+i), cmp.Or(d.fields, campaignFields(first+i)))
	}
	body, err := d.ask(ctx, http.MethodPost, "/api/v1/links/batch", append(body[:len(body)-1], "]}"...))
	if err != nil {
		return err
	}
	var answer struct {
		Results []struct {
			Link   struct{ Code string }
			Reused bool
		}
	}
	if err := json.Unmarshal(body, &answer); err != nil || len(answer.Results) != n {
		return fmt.Errorf("a batch of %d links was answered with %.300s", n, body)
	}
	for i, result := range answer.Results {
		if result.Link.Code == "" || result.Reused {
			return fmt.Errorf("a batch made no new link for %s: %.300s", destination(first+i), body)
		}
		keep(made{result.Link.Code, first + i})
	}
	return nil
}

// warmed returns a scenario that starts with every link visited once through a
// listener. work returns how many more redirects it received, which the store
// must account for.
func warmed(l listener, work func(ctx context.Context, d *duan, links []made, found *report) (int64, error)) func(context.Context, rig) (report, error) {
	return func(ctx context.Context, r rig) (found report, err error) {
		d, err := startDuan(ctx, r)
		if err != nil {
			return found, err
		}
		defer d.close()
		links, err := d.seedAndWarm(ctx, l)
		if err != nil {
			return found, err
		}
		received, err := work(ctx, d, links, &found)
		if err != nil {
			return found, err
		}
		found.checked, err = checkClicks(ctx, d, int64(len(links))+received)
		return found, err
	}
}

// seedAndWarm makes the rig's links, and visits each once. It restarts in
// between, so that peak memory is that of serving.
func (d *duan) seedAndWarm(ctx context.Context, l listener) ([]made, error) {
	links, err := d.seed(ctx, d.rig.links)
	if err != nil {
		return nil, err
	}
	if err := d.restart(ctx); err != nil {
		return nil, err
	}
	return links, d.warm(ctx, l, links)
}

// warm brings links into the cache, and waits until their clicks are stored.
func (d *duan) warm(ctx context.Context, l listener, links []made) error {
	if err := visitAll(ctx, d.origin(l), links); err != nil {
		return err
	}
	_, err := d.settle(ctx)
	return err
}

// checkClicks compares three counts: the redirects that clients received, those
// that duan says it served, and the clicks in its store after a clean stop.
func checkClicks(ctx context.Context, d *duan, received int64) (string, error) {
	served, err := d.metric(ctx, redirectsMetric)
	if err != nil {
		return "", err
	}
	if err := d.restart(ctx); err != nil {
		return "", err
	}
	stored, err := d.totals(ctx)
	if err != nil {
		return "", err
	}
	counts := fmt.Sprintf("%d clicks and %d bots stored, %d redirects served, %d received",
		stored.clicks, stored.bots, served, received)
	if stored.clicks+stored.bots != served || !d.rig.accountsFor(received, served) {
		return "", fmt.Errorf("the counts disagree: %s", counts)
	}
	return "Counts agree: " + counts + ".", nil
}
