package dashboard

import (
	"io"
	"time"

	"duan/internal/link"
	"duan/internal/service/bulk"
	"duan/internal/web/httpx"
)

func (d *Dashboard) export(rq *request) error {
	filter, err := rq.filter()
	if err != nil {
		return err
	}
	format := bulk.JSONLines
	if rq.wantsCSV() {
		format = bulk.CSV
	}
	return rq.sendLinks("links-"+rq.now().Format(time.DateOnly), format, func(write func([]link.Record) error) error {
		return d.Links.Export(rq.Context(), rq.actor(), filter, write)
	})
}

// sendLinks answers with a file of the links that export passes to write.
func (rq *request) sendLinks(name string, format bulk.Format, export func(write func([]link.Record) error) error) error {
	rq.attach(name + "." + string(format))
	err := httpx.Download(rq.w, format.MediaType(), func(w io.Writer) error {
		exporter := bulk.Exporter{Format: format, Out: w}
		if err := export(exporter.Write); err != nil {
			return err
		}
		return exporter.Write(nil)
	})
	rq.w.Header().Del("Content-Disposition") // an error is a page
	return err
}
