package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"duan/internal/link"
)

// stallTimeout is how long a download may wait for its reader.
const stallTimeout = time.Minute

// Download answers with what write produces, however long that takes. An error
// before the first byte is returned. A later one breaks the connection, so that
// nobody takes part of a file for the whole.
func Download(w http.ResponseWriter, mediaType string, write func(io.Writer) error) error {
	out := &download{w: w, mediaType: mediaType}
	err := write(out)
	if err == nil {
		_, err = out.Write(nil)
	}
	if err != nil && out.begun {
		panic(http.ErrAbortHandler)
	}
	return err
}

type download struct {
	w         http.ResponseWriter
	mediaType string
	begun     bool
	extended  time.Time
}

func (d *download) Write(data []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", d.mediaType)
	}
	if now := time.Now(); now.Sub(d.extended) > time.Second {
		d.extended = now
		_ = http.NewResponseController(d.w).SetWriteDeadline(now.Add(stallTimeout))
	}
	return d.w.Write(data)
}

// stream is the answer of a route that is a download. It is not held to callTimeout.
func (a *API) stream(mediaType string, write func(context.Context, io.Writer) error) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		control := http.NewResponseController(w)
		_, _ = control.SetReadDeadline(time.Time{}), control.SetWriteDeadline(time.Time{})
		if err := Download(w, mediaType, func(out io.Writer) error { return write(r.Context(), out) }); err != nil {
			if link.Is(err, link.Unavailable) {
				a.Log.Error("a download failed", "operation", ctx.Operation().OperationID, "error", err)
			}
			WriteProblem(w, err)
		}
	}}
}
