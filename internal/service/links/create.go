package links

import (
	"context"
	"encoding/binary"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"duan/internal/lib/bounded"
	"duan/internal/lib/fault"
	"duan/internal/lib/password"
	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/node/cache"
	"duan/internal/node/codes"
	"duan/internal/node/ratelimit"
	"duan/internal/service/accounts"
	"duan/internal/service/domains"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// maxClashes ends a search for a free code. Generators move on faster with each
// clash, so only a broken one gets this far.
const maxClashes = 100

// Creator answers requests for links, with a new link or one that exists.
type Creator struct {
	// Created and Reused count the links handed out.
	Created, Reused atomic.Int64

	rules    *Rules
	checker  *Checker
	viewer   *Viewer
	writer   *Writer
	digester *Digester
	keys     *codes.Keys
	store    store.Store
	codes    codes.Generator
	cache    *cache.Links
	memos    Memos
	domains  *domains.Service
	accounts *accounts.Accounts
	bans     *banlist.Bans
	limits   *ratelimit.Limits
	hasher   *password.Hasher
	log      *slog.Logger
	now      func() time.Time

	making         making
	totals         bounded.Cache[store.ID, tally.Total]
	campaignsSince time.Time
}

// Result is what became of one request.
type Result struct {
	Link link.View
	// Reused is set if the link existed already.
	Reused bool
	Err    error
}

// job is a request on its way to a link. It is finished once it is stored, has
// found a link, or has failed.
type job struct {
	actor accounts.Actor
	row   store.Row
	// password is as it was sent, and passwords is shared by the jobs of a call.
	password  string
	passwords *passwords
	secret    bool
	reusable  bool
	// keepsEarlier is set if a link that was changed or stopped answers it too.
	keepsEarlier bool
	digest       store.Digest
	clashes      int

	stored bool
	found  *store.Row
	err    error
	result *Result
}

func (j *job) finished() bool { return j.stored || j.found != nil || j.err != nil }

func unfinished(jobs []*job) []*job {
	return slices.DeleteFunc(slices.Clone(jobs), (*job).finished)
}

// CreateOne makes one link, or returns the one that the request is answered by.
func (c *Creator) CreateOne(ctx context.Context, actor accounts.Actor, request link.Request) (Result, error) {
	results, err := c.Create(ctx, actor, []link.Request{request})
	if err != nil {
		return Result{}, err
	}
	return results[0], results[0].Err
}

// Create answers each request separately and in order. It returns an error only
// if it hands out no link at all.
func (c *Creator) Create(ctx context.Context, actor accounts.Actor, requests []link.Request) ([]Result, error) {
	if err := c.admit(ctx, actor, requests); err != nil {
		return nil, err
	}
	passwords := passwords{hasher: c.hasher}
	results := make([]Result, len(requests))
	jobs := make([]*job, 0, len(requests))
	for i := range requests {
		var j *job
		if j, results[i].Err = c.newJob(ctx, actor, &requests[i], &passwords); j != nil {
			j.result = &results[i]
			jobs = append(jobs, j)
		}
	}
	failure := c.run(ctx, jobs)
	if err := c.writer.KeepDomains(ctx, furtherDomains(jobs)); err != nil {
		return nil, errors.Join(failure, err)
	}
	failure = errors.Join(failure, c.answer(ctx, jobs, failure))
	if failure != nil {
		if !slices.ContainsFunc(results, func(r Result) bool { return r.Err == nil }) {
			return nil, failure
		}
		c.log.Error("part of a batch failed", "error", failure)
	}
	return results, nil
}

// furtherDomains returns the domains, but for the default, of the jobs that have a link.
func furtherDomains(jobs []*job) (hosts []string) {
	for _, j := range jobs {
		if j.stored && j.row.Domain != "" {
			hosts = append(hosts, j.row.Domain)
		}
		if j.found != nil && j.found.Domain != "" {
			hosts = append(hosts, j.found.Domain)
		}
	}
	return hosts
}

// run takes the jobs through rounds of looking for a link and inserting one,
// until each is finished. A row that the store refuses goes round again.
func (c *Creator) run(ctx context.Context, jobs []*job) error {
	for ; len(jobs) > 0; jobs = unfinished(jobs) {
		turn := c.making.begin(jobs)
		if err := c.round(ctx, turn); err != nil {
			return err
		}
		if turn.blocker == nil {
			continue
		}
		if err := turn.await(ctx); err != nil {
			return err
		}
		// Those that were held up can all look for the new link at once.
		if err := c.findExisting(ctx, unfinished(jobs)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Creator) findExisting(ctx context.Context, jobs []*job) error {
	if err := c.findByToken(ctx, jobs); err != nil {
		return err
	}
	if err := c.findEarlier(ctx, jobs); err != nil {
		return err
	}
	return c.findReusable(ctx, unfinished(jobs))
}

func (c *Creator) round(ctx context.Context, turn turn) error {
	defer turn.end()
	jobs := turn.jobs
	if err := c.findExisting(ctx, jobs); err != nil {
		return err
	}
	var rows []*store.Row
	jobs = unfinished(jobs)
	for _, j := range jobs {
		if err := c.pickCode(ctx, j); err != nil {
			return err
		}
		if j.err == nil {
			j.row.ID, j.row.CreatedAt = c.keys.ID(j.row.Ref), c.writer.Stamp()
			rows = append(rows, &j.row)
		}
	}
	outcomes, err := c.writer.Insert(ctx, rows)
	if err != nil {
		return err
	}
	for i, j := range unfinished(jobs) {
		j.stored, j.err = outcomes[i].Stored, outcomes[i].Err
		if !j.finished() {
			j.clashes++
		}
	}
	if c.rules.Reuse == ReuseRecent {
		c.remember(ctx, jobs)
	}
	return nil
}

func (c *Creator) pickCode(ctx context.Context, j *job) (err error) {
	if j.clashes > maxClashes {
		return fault.Permanent(errors.New("no free code was found; check the settings for codes"))
	}
	// This comes late so that an idempotency key still finds its expired link.
	if at := j.row.ExpiresAt; !at.IsZero() && !at.After(c.now()) {
		j.err = errExpiryPast.New().In("expiresAt")
		return nil
	}
	if j.row.Alias {
		j.err = c.checker.RefuseServedCode(j.row.Code, "alias")
		if j.err != nil || j.clashes == 0 {
			return nil
		}
		// The store does not say why it refused a row, and the cause may have been
		// a digest that has since been freed.
		taken, err := c.aliasTaken(ctx, &j.row)
		if taken {
			j.err = errAliasTaken.New(j.row.Code).In("alias")
		}
		return err
	}
	if j.secret {
		j.row.Code = codes.Unguessable()
		return nil
	}
	want := codes.Want{Clashes: j.clashes, Taken: j.row.Code}
	if j.reusable {
		want.Request = binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(j.digest.Destination))
		want.Request = binary.BigEndian.AppendUint64(want.Request, uint64(j.digest.Request))
	}
	for {
		j.row.Code, err = c.codes.Next(ctx, want)
		if err != nil {
			return err
		}
		served := link.Reserved(j.row.Code) || c.checker.RefuseServedCode(j.row.Code, "code") != nil
		if !served && !c.bans.MatchCode(j.row.Ref) {
			return nil
		}
		want.Clashes, want.Taken = want.Clashes+1, j.row.Code
	}
}

func (c *Creator) aliasTaken(ctx context.Context, row *store.Row) (bool, error) {
	_, err := c.store.Get(ctx, row.ID)
	if errors.Is(err, store.ErrNotFound) {
		_, err = c.store.ByFold(ctx, row.Fold)
	}
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// answer fills in the results. Jobs that failure cut short get that as theirs.
func (c *Creator) answer(ctx context.Context, jobs []*job, failure error) error {
	var reused []*job
	for _, j := range jobs {
		switch {
		case j.stored:
			j.result.Link = c.viewer.View(&j.row.Link, tally.Total{})
			c.Created.Add(1)
		case j.found != nil:
			reused = append(reused, j)
		case j.err != nil:
			j.result.Err = j.err
		default:
			j.result.Err = failure
		}
	}
	if len(reused) == 0 {
		return nil
	}
	rows := make([]*store.Row, len(reused))
	for i, j := range reused {
		rows[i] = j.found
	}
	totals, err := c.recentTotals(ctx, rows)
	for i, j := range reused {
		if j.result.Err = err; err == nil {
			j.result.Link, j.result.Reused = c.viewFound(j, totals[i]), true
			c.Reused.Add(1)
		}
	}
	return err
}

// viewFound shows the link that a job has found. Those who share a link but may not read it
// learn only its code and status: the rest is what they sent.
func (c *Creator) viewFound(j *job, total tally.Total) link.View {
	if j.row.Owner == accounts.AnonymousID {
		return c.viewer.View(&j.found.Link, tally.Total{})
	}
	if mayRead(j.actor, &j.found.Link) {
		return c.viewer.View(&j.found.Link, total)
	}
	sent := j.row.Link
	sent.Ref, sent.CreatedAt, sent.Campaign = j.found.Ref, j.found.CreatedAt, j.found.Campaign
	view := c.viewer.View(&sent, tally.Total{})
	view.Status, view.Maker = c.viewer.Status(&j.found.Link), ""
	view.Scheduled = view.Status == link.StatusScheduled
	return view
}
