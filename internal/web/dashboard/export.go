package dashboard

import (
	"io"
	"time"

	"duan/internal/files/export"
	"duan/internal/link"
	"duan/internal/web/httpx"
)

func (d *Dashboard) export(rq *request) error {
	filter, err := rq.filter()
	if err != nil {
		return err
	}
	format := export.JSONLines
	if rq.wantsCSV() {
		format = export.CSV
	}
	return rq.sendLinks("links-"+rq.now().Format(time.DateOnly), format, func(write func([]link.Record) error) error {
		return d.Links.Export(rq.Context(), rq.actor(), filter, write)
	})
}

// sendLinks answers with a file of the links that read passes to write.
func (rq *request) sendLinks(name string, format export.Format, read func(write func([]link.Record) error) error) error {
	rq.attach(name + "." + string(format))
	err := httpx.Download(rq.w, format.MediaType(), func(w io.Writer) error {
		exporter := export.Writer{Format: format, Out: w}
		if err := read(exporter.Write); err != nil {
			return err
		}
		return exporter.Write(nil)
	})
	rq.w.Header().Del("Content-Disposition") // an error is a page
	return err
}
