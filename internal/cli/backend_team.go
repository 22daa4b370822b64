package cli

import (
	"context"
	"net/url"
	"slices"

	"duan/internal/files"
	"duan/internal/lib/fault"
	"duan/internal/link"
)

// teamBackend is a files.Backend whose links go to a team.
type teamBackend struct {
	*client
	team string
}

// connectInTeam returns the backend for a team, or for none if team is empty. It refuses a
// wrong name now, and not in each row.
func (r *Remote) connectInTeam(ctx context.Context, team string) (files.Backend, error) {
	c, err := r.connect()
	if err != nil || team == "" {
		return c, err
	}
	err = c.do(ctx, call{method: "GET", path: "/channels", query: url.Values{"team": {team}, "limit": {"1"}}})
	// A key that may only create cannot ask.
	if err != nil && fault.Explain(err).Cause() != "wrong-scope" {
		return nil, err
	}
	return teamBackend{client: c, team: team}, nil
}

// Create implements files.Backend.
func (b teamBackend) Create(ctx context.Context, requests []link.Request) ([]files.Made, error) {
	requests = slices.Clone(requests)
	for i := range requests {
		requests[i].Team = b.team
	}
	return b.client.Create(ctx, requests)
}

// Import implements files.Backend.
func (b teamBackend) Import(ctx context.Context, records []link.Record) ([]link.Imported, error) {
	records = slices.Clone(records)
	for i := range records {
		if records[i].Owner == "" && records[i].Team == "" {
			records[i].Team = b.team
		}
	}
	return b.client.Import(ctx, records)
}

// Sync implements files.Backend.
func (b teamBackend) Sync(ctx context.Context, request link.Sync) (link.SyncResults, error) {
	request.Team = b.team
	return b.client.Sync(ctx, request)
}
