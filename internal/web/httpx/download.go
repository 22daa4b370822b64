package httpx

import (
	"io"
	"net/http"
	"time"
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
