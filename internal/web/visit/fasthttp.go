package visit

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"runtime/debug"
	"strings"
	"time"
	"unsafe"

	"github.com/valyala/fasthttp"

	"duan/internal/service/visits"
	"duan/internal/web/i18n"
)

// Probe answers a health check at path, or returns status 0 if path is none.
type Probe func(path string) (status int, body string)

// Limits that both ports apply to connections.
const (
	ReadTimeout = 10 * time.Second
	IdleTimeout = 2 * time.Minute
)

type fast struct {
	visits *visits.Service
	probe  Probe
	log    *slog.Logger
}

// NewFastServer returns a server for visits and health checks alone.
func NewFastServer(visits *visits.Service, probe Probe, log *slog.Logger) *fasthttp.Server {
	return &fasthttp.Server{
		Handler:                      fast{visits, probe, log}.serve,
		ErrorHandler:                 refuse,
		ReadBufferSize:               MaxHeaders,
		MaxRequestBodySize:           maxForm,
		ReadTimeout:                  ReadTimeout,
		WriteTimeout:                 ReadTimeout,
		IdleTimeout:                  IdleTimeout,
		NoDefaultServerHeader:        true,
		NoDefaultContentType:         true,
		DisablePreParseMultipartForm: true,
		CloseOnShutdown:              true,
		Logger:                       silent{},
	}
}

// silent drops fasthttp's complaints about clients, which name their addresses.
type silent struct{}

func (silent) Printf(string, ...any) {}

func refuse(ctx *fasthttp.RequestCtx, err error) {
	status := fasthttp.StatusBadRequest
	if _, long := errors.AsType[*fasthttp.ErrSmallBuffer](err); long {
		status = fasthttp.StatusRequestHeaderFieldsTooLarge
	} else if errors.Is(err, fasthttp.ErrBodyTooLarge) {
		status = fasthttp.StatusRequestEntityTooLarge
	} else if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		status = fasthttp.StatusRequestTimeout
	}
	ctx.Error(fasthttp.StatusMessage(status), status)
}

// view returns bytes as text without copying them. See visits.Visit.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (f fast) serve(ctx *fasthttp.RequestCtx) {
	defer func() {
		if cause := recover(); cause != nil {
			f.log.Error("a visit panicked", "cause", cause, "stack", string(debug.Stack()))
			ctx.Error("Internal Server Error", fasthttp.StatusInternalServerError)
		}
	}()
	in, out := &ctx.Request.Header, &ctx.Response.Header
	visit := visits.Visit{Method: view(in.Method()), Host: view(in.Host()), UserAgent: view(in.UserAgent())}
	visit.Path, visit.Query = splitTarget(view(in.RequestURI()))
	if status, body := f.probe(visit.Path); status != 0 {
		ctx.Error(body, status)
		return
	}
	hops := make([]string, 0, 4)
	for name, value := range in.All() {
		switch view(name) {
		case "Referer":
			visit.Referrer = view(value)
		case "X-Forwarded-For":
			hops = append(hops, view(value))
		case f.visits.CountryHeader():
			visit.Country = view(value)
		case "Sec-Purpose", "Purpose", "X-Purpose", "X-Moz":
			visit.Purpose = max(visit.Purpose, purpose(view(value)))
		}
	}
	if peer, ok := ctx.RemoteAddr().(*net.TCPAddr); ok {
		visit.Peer, visit.ForwardedFor = peer.AddrPort().Addr(), strings.Join(hops, ",")
	}
	if visit.Method == fasthttp.MethodPost {
		visit.Form = view(ctx.PostBody())
	}

	answer := f.visits.Serve(context.Background(), &visit)
	out.SetStatusCode(answer.Status)
	out.Add("Cache-Control", answer.CacheControl())
	if answer.Location != "" {
		out.Add("Location", answer.Location)
		return
	}
	ctx.SetBody(render(&answer, i18n.Choose(string(in.Cookie(i18n.Cookie)), string(in.Peek("Accept-Language"))), out.Set))
}
