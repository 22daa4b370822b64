package filepages

import (
	"time"

	"duan/internal/files/export"
	"duan/internal/link"
)

func exportLinks(rq *request) error {
	filter, err := rq.LinkFilter()
	if err != nil {
		return err
	}
	format := export.JSONLines
	if rq.WantsCSV() {
		format = export.CSV
	}
	return rq.SendLinks("links-"+rq.Now().Format(time.DateOnly), format, func(write func([]link.Record) error) error {
		return rq.App.Transfer.Export(rq.Context(), rq.Actor(), filter, write)
	})
}
