// Package yourls serves the API of YOURLS 1.10, with duan's keys as signatures. It only
// translates: the services decide what a key may do. A key can be in a request's query,
// so nothing of a request is logged.
package yourls

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/time/rate"

	"duan/internal/lib/clientip"
	"duan/internal/lib/fault"
	"duan/internal/service/accounts"
	"duan/internal/service/keys"
	"duan/internal/service/links"
	"duan/internal/service/query"
	"duan/internal/web/httpx"
)

// callTimeout bounds a call's work, so that a store which hangs gives 503.
const callTimeout = 25 * time.Second

// Services are what the API calls.
type Services struct {
	Links   *links.Service
	Query   *query.Service
	Keys    *keys.Service
	Memory  *httpx.Memory
	Proxies clientip.Proxies
	Log     *slog.Logger
}

// API is the http.Handler of yourls-api.php.
type API struct {
	services  Services
	complaint rate.Sometimes
}

// New returns the API.
func New(services Services) *API {
	return &API{services: services, complaint: rate.Sometimes{Interval: time.Second}}
}

// call is a request whose sender is known.
type call struct {
	links      *links.Service
	query      *query.Service
	actor      accounts.Actor
	parameters url.Values
}

// action is one value of the parameter of that name.
type action struct {
	run func(call, context.Context) (answer, error)
	// refuse words an error of run. Each of YOURLS's actions has its own form for that.
	refuse func(call, *fault.Error) answer
	// memory returns what the action may take, if that is much.
	memory func(call) int64
}

var actions = map[string]action{
	"shorturl":  {run: call.shorten, refuse: call.refuseShorten},
	"expand":    {run: call.expand, refuse: call.refuseExpand},
	"url-stats": {run: call.linkStats, refuse: call.refuseLinkStats},
	"stats":     {run: call.stats, refuse: call.refuse, memory: call.statsMemory},
	"db-stats":  {run: call.totals, refuse: call.refuse, memory: call.totalsMemory},
	"version":   {run: call.version, refuse: call.refuse},
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	parameters, err := readParameters(w, r)
	out := output{w: w, format: parameters.Get("format")}
	c := call{links: a.services.Links, query: a.services.Query, parameters: parameters}
	if err != nil {
		a.fail(out, c, call.refuse, err)
		return
	}
	c.actor, err = a.identify(r, parameters)
	if err != nil {
		a.fail(out, c, call.refuseSender, err)
		return
	}
	chosen, known := actions[parameters.Get("action")]
	if !known {
		a.fail(out, c, call.refuse, errUnknownAction.New())
		return
	}
	if err := a.perform(r.Context(), out, c, chosen); err != nil {
		a.fail(out, c, chosen.refuse, err)
	}
}

// perform sends the action's answer, unless it returns an error.
func (a *API) perform(ctx context.Context, out output, c call, chosen action) error {
	if chosen.memory != nil {
		release, err := a.services.Memory.Reserve(ctx, c.actor.ID, chosen.memory(c))
		if err != nil {
			return err
		}
		defer release()
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	result, err := chosen.run(c, ctx)
	if err != nil {
		return err
	}
	out.send(result)
	return nil
}

func (a *API) fail(out output, c call, refuse func(call, *fault.Error) answer, err error) {
	if fault.IsServerSide(err) {
		a.complaint.Do(func() { a.services.Log.Error("a call of YOURLS's API failed", "error", err) })
	}
	explained := fault.Explain(err)
	if wait := explained.RetryAfter(); wait > 0 {
		out.w.Header().Set("Retry-After", httpx.RetryAfter(wait))
	}
	out.send(refuse(c, explained))
}

// identify tries YOURLS's ways of signing in, in its order.
func (a *API) identify(r *http.Request, parameters url.Values) (accounts.Actor, error) {
	from := a.services.Proxies.Client(httpx.Origin(r))
	key := parameters.Get("signature")
	switch {
	case key != "" && parameters.Get("timestamp") != "":
		return a.identifyTimestamped(r.Context(), key, parameters.Get("timestamp"), from)
	case key != "":
		return a.services.Keys.Authenticate(r.Context(), key, from)
	case parameters.Get("username") != "" || parameters.Get("password") != "":
		return accounts.Actor{}, errPassword.New()
	}
	actor, err := a.services.Keys.Anonymous(from)
	if err != nil {
		return accounts.Actor{}, errNoSignature.New()
	}
	return actor, nil
}
