// Package shlink is Shlink's REST API, version 3, in front of duan's services. It only
// translates: the rules, permissions among them, are in the packages that it calls.
// What cannot be translated is refused, and never left out or made up.
package shlink

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"duan/internal/lib/clientip"
	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/node/sitefiles"
	"duan/internal/service/accounts"
	"duan/internal/service/domains"
	"duan/internal/service/keys"
	"duan/internal/service/labels"
	"duan/internal/service/links"
	"duan/internal/service/query"
	"duan/internal/service/stats"
	"duan/internal/web/httpx"
)

const (
	keyHeader = "X-Api-Key"
	// callTimeout bounds a call's work, so that a store which hangs gives 503.
	callTimeout = 25 * time.Second
	// shlinkVersion is the release whose API this is. Clients choose their features by it.
	shlinkVersion = "5.0.0"
)

// Services are what the API is in front of.
type Services struct {
	Links   *links.Service
	Query   *query.Service
	Tags    *labels.Tags
	Stats   *stats.Service
	Clicks  *stats.KeptClicks
	Keys    *keys.Service
	Domains *domains.Service
	Memory  *httpx.Memory
	Proxies clientip.Proxies
	Site    *link.Site
	Files   sitefiles.Files
	// Landing is the default domain's.
	Landing link.Landing
	// Ready reports whether the node can serve.
	Ready func() bool
	Log   *slog.Logger
	Now   func() time.Time
}

// API is an http.Handler for paths that start with /rest/.
type API struct {
	services Services
	// crawlable is whether robots.txt lets crawlers follow links.
	crawlable bool
	complaint rate.Sometimes
}

// New returns the API.
func New(services Services) *API {
	return &API{
		services:  services,
		crawlable: !keepsCrawlersOut(services.Files.Find("robots.txt")),
		complaint: rate.Sometimes{Interval: time.Second},
	}
}

// call is one request, and the means to answer it.
type call struct {
	w     http.ResponseWriter
	r     *http.Request
	actor accounts.Actor
	// name is the code, tag or domain in the path.
	name  string
	query *parameters
	// subject is what an error repeats of the request.
	subject subject
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	c := &call{w: w, r: r}
	err := a.serve(c)
	if err == nil {
		return
	}
	if fault.IsServerSide(err) {
		a.complaint.Do(func() { a.services.Log.Error("a call of Shlink's API failed", "error", err) })
	}
	c.refuse(err)
}

func (a *API) serve(c *call) (err error) {
	if c.query, err = readQuery(c.r.URL.RawQuery); err != nil {
		return err
	}
	route, name := findRoute(c.r, c.query)
	if route == nil {
		return errNoSuchCall.New(c.r.Method, c.r.URL.Path)
	}
	c.name = name
	ctx, cancel := context.WithTimeout(c.r.Context(), callTimeout)
	defer cancel()
	if route.key != noKey {
		if c.actor, err = a.identify(ctx, c, route.key); err != nil {
			return err
		}
	}
	if err := c.query.allowOnly(route.parameters); err != nil {
		return err
	}
	release, err := a.services.Memory.Reserve(ctx, c.actor.ID, route.memory)
	if err != nil {
		return err
	}
	defer release()
	return route.handle(a, ctx, c)
}

func (a *API) identify(ctx context.Context, c *call, place keyPlace) (accounts.Actor, error) {
	key := c.r.Header.Get(keyHeader)
	if key == "" && place == inQueryToo {
		key = c.query.text("apiKey")
	}
	if key == "" {
		c.subject.ExpectedHeaders = []string{keyHeader}
		return accounts.Actor{}, errKeyMissing.New()
	}
	return a.services.Keys.Authenticate(ctx, key, a.services.Proxies.Client(httpx.Origin(c.r)))
}

// answer sends a document. It returns nil, for a handler to return.
func answer[T any](c *call, document T) error {
	write(c, http.StatusOK, "application/json", document)
	return nil
}

// done answers a call that has no document, unless it failed.
func (c *call) done(err error) error {
	if err == nil {
		c.w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func write[T any](c *call, status int, contentType string, document T) {
	c.w.Header().Set("Content-Type", contentType)
	c.w.WriteHeader(status)
	_ = json.NewEncoder(c.w).Encode(document) // only a client that has gone can fail it
}

type health struct {
	Status  string `json:"status"`
	Version string `json:"version"`
}

func (a *API) health(_ context.Context, c *call) error {
	status, state := http.StatusOK, "pass"
	if !a.services.Ready() {
		status, state = http.StatusServiceUnavailable, "fail"
	}
	write(c, status, "application/health+json", health{Status: state, Version: shlinkVersion})
	return nil
}
