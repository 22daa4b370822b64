// Package api is the JSON interface under /api/v1. Its handlers parse, call and
// answer; the rules, permissions among them, are in the packages they call.
package api

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"

	"duan/internal/service/checks"
	"duan/internal/service/conversions"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"golang.org/x/time/rate"

	"duan/internal/lib/clientip"
	"duan/internal/lib/fault"
	"duan/internal/lib/qr"
	"duan/internal/link"
	"duan/internal/service/abuse"
	"duan/internal/service/accounts"
	"duan/internal/service/backup"
	"duan/internal/service/batch"
	"duan/internal/service/campaigns"
	"duan/internal/service/certificates"
	"duan/internal/service/domains"
	"duan/internal/service/keys"
	"duan/internal/service/labels"
	"duan/internal/service/links"
	"duan/internal/service/query"
	"duan/internal/service/sessions"
	"duan/internal/service/stats"
	"duan/internal/service/transfer"
	"duan/internal/service/webhooks"
	"duan/internal/web/httpx"
)

// Prefix is where the API lives, below the base path.
const Prefix = "/api/v1"

const (
	maxRequest = 128 << 10
	maxBatch   = 16 << 20
	// callTimeout bounds a call's work, so that a store which hangs gives 503.
	callTimeout = 25 * time.Second
)

// Services are what the API is in front of.
type Services struct {
	Links        *links.Service
	Query        *query.Service
	Batch        *batch.Service
	Transfer     *transfer.Service
	Labels       *labels.Service
	Stats        *stats.Service
	Zone         *stats.Zone
	Campaigns    *campaigns.Service
	Conversions  *conversions.Service
	Shares       *campaigns.Shares
	Accounts     *accounts.Accounts
	Keys         *keys.Service
	Sessions     *sessions.Service
	Abuse        *abuse.Service
	Domains      *domains.Service
	Certificates *certificates.Service
	Clicks       *stats.KeptClicks
	Webhooks     *webhooks.Service
	Backups      *backup.Service
	Checks       *checks.Service
	Moving       *backup.Mover
	Memory       *httpx.Memory
	Proxies      clientip.Proxies
	Site         *link.Site
	QRLogo       *qr.Logo // nil if there is none
	Log          *slog.Logger
}

// API is an http.Handler for paths that start with /api/.
type API struct {
	Services
	mux       *http.ServeMux
	huma      huma.API
	complaint rate.Sometimes
}

// New returns the API.
func New(services Services) *API {
	a := &API{Services: services, mux: http.NewServeMux(), complaint: rate.Sometimes{Interval: time.Second}}
	a.huma = humago.NewWithPrefix(a.mux, Prefix, config())
	a.huma.UseMiddleware(a.admit)
	a.linkRoutes()
	a.manyRoutes()
	a.labelRoutes()
	a.qrRoute()
	a.statsRoutes()
	a.zoneRoutes()
	a.clickRoutes()
	a.shareRoutes()
	a.campaignRoutes()
	a.conversionRoutes()
	a.transferRoutes()
	a.moveRoute()
	a.checksRoute()
	a.accountRoutes()
	a.teamRoutes()
	a.adminRoutes()
	a.webhookRoutes()
	a.describeBreakdowns()

	document := sync.OnceValues(func() ([]byte, error) {
		a.huma.OpenAPI().Servers[0].URL = a.Site.Path() + Prefix
		return a.document()
	})
	a.mux.HandleFunc("GET "+Prefix+"/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		data, err := document()
		if err != nil {
			WriteProblem(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(data)
	})
	a.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		WriteProblem(w, errNoSuchRoute.New(r.Method, r.URL.Path, Prefix))
	})
	return a
}

// Document returns the API's description in OpenAPI.
func Document() ([]byte, error) { return New(Services{}).document() }

// OpenAPI returns the description of the routes, which callers must not change.
func (a *API) OpenAPI() *huma.OpenAPI { return a.huma.OpenAPI() }

func (a *API) document() ([]byte, error) {
	data, err := json.MarshalIndent(a.huma.OpenAPI(), "", "  ")
	return append(data, '\n'), err
}

func config() huma.Config {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[link.Optional[string]](), reflect.TypeFor[*string]())
	schemas.RegisterTypeAlias(reflect.TypeFor[link.Optional[[]string]](), reflect.TypeFor[[]string]())
	schemas.RegisterTypeAlias(reflect.TypeFor[link.Optional[int64]](), reflect.TypeFor[*int64]())
	schemas.RegisterTypeAlias(reflect.TypeFor[link.Optional[time.Time]](), reflect.TypeFor[*time.Time]())
	schemas.RegisterTypeAlias(reflect.TypeFor[link.Optional[link.Metadata]](), reflect.TypeFor[link.Metadata]())
	schemas.RegisterTypeAlias(reflect.TypeFor[link.Optional[link.Rules]](), reflect.TypeFor[link.Rules]())
	schemas.RegisterTypeAlias(reflect.TypeFor[link.Optional[link.Card]](), reflect.TypeFor[link.Card]())
	schemas.RegisterTypeAlias(reflect.TypeFor[batch.Values](), reflect.TypeFor[filterValues]())
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			OpenAPI:  "3.1.0",
			Info:     &huma.Info{Title: "duan", Version: "1", Description: "The API of duan, a URL shortener. Times are RFC 3339."},
			Servers:  []*huma.Server{{URL: Prefix}},
			Security: []map[string][]string{{"key": {}}},
			Components: &huma.Components{
				Schemas:         schemas,
				SecuritySchemes: map[string]*huma.SecurityScheme{"key": {Type: "http", Scheme: "bearer"}},
			},
		},
		Formats:                      map[string]huma.Format{"application/json": strictJSON, "json": strictJSON},
		DefaultFormat:                "application/json",
		RejectUnknownQueryParameters: true,
	}
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	// Bodies are JSON whatever they are labelled, since curl -d calls everything
	// a form. Answers are JSON whatever was asked for.
	if !strings.HasSuffix(r.URL.Path, shortenPath) {
		r.Header["Content-Type"] = []string{"application/json"}
	}
	delete(r.Header, "Accept")
	a.mux.ServeHTTP(w, r)
}

// route registers a handler, which is called with who is asking. The services
// check bodies themselves, with better messages than a schema gives.
func route[In, Out any](a *API, op huma.Operation, handle func(context.Context, accounts.Actor, *In) (*Out, error)) {
	op.SkipValidateBody, op.BodyReadTimeout = true, time.Minute
	if op.MaxBodyBytes == 0 {
		op.MaxBodyBytes = maxRequest
	}
	documentNeed(&op)
	huma.Register(a.huma, op, func(ctx context.Context, in *In) (*Out, error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		out, err := handle(ctx, actorOf(ctx), in)
		if err == nil {
			return out, nil
		}
		if fault.IsServerSide(err) {
			a.complaint.Do(func() { a.Log.Error("a call failed", "operation", op.OperationID, "error", err) })
		}
		return nil, ProblemOf(err)
	})
}

// body is the input or output of a route that has nothing but a body.
type body[T any] struct {
	Body T
}

func answer[T any](value T, err error) (*body[T], error) { return &body[T]{value}, err }

// giveExample sets the example of a body whose required fields would not make a good one.
func giveExample[Body any](a *API, example string) {
	schema := a.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Body](), false, "")
	schema.Examples = append(schema.Examples, json.RawMessage(example))
}
