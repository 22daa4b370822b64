package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"duan/internal/lib/fault"
	"duan/internal/web/httpx"
)

// stream is the answer of a route that is a download. It is not held to callTimeout.
func (a *API) stream(mediaType string, write func(context.Context, io.Writer) error) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		control := http.NewResponseController(w)
		_, _ = control.SetReadDeadline(time.Time{}), control.SetWriteDeadline(time.Time{})
		if err := httpx.Download(w, mediaType, func(out io.Writer) error { return write(r.Context(), out) }); err != nil {
			if fault.IsServerSide(err) {
				a.Log.Error("a download failed", "operation", ctx.Operation().OperationID, "error", err)
			}
			WriteProblem(w, err)
		}
	}}
}
