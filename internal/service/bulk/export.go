package bulk

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"time"

	"duan/internal/lib/csvsafe"
	"duan/internal/link"
)

// Format is a form of export.
type Format string

// The forms of export. JSON Lines has every field; CSV has no password hashes.
const (
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
)

// MediaType returns the format's Content-Type.
func (f Format) MediaType() string {
	if f == CSV {
		return "text/csv; charset=utf-8"
	}
	return "application/jsonl"
}

// Exporter writes links in a format that Import reads back.
type Exporter struct {
	Format Format
	Out    io.Writer
	begun  bool
}

// The mark makes Excel read the file as UTF-8.
const csvHeader = "\ufeffshort_url,code,domain,long_url,title,tags,channel,clicks,created_at,owner,expires_at,max_visits,used_visits," +
	"visit_rate,has_password,redirect,forward_query,disabled,banned,deleted,exact_case,formulas_marked\n"

// Write adds links. With none, it still writes a CSV file's header.
func (e *Exporter) Write(records []link.Record) error {
	if e.Format != CSV {
		encoder := json.NewEncoder(e.Out)
		encoder.SetEscapeHTML(false)
		for i := range records {
			if err := encoder.Encode(&records[i]); err != nil {
				return err
			}
		}
		return nil
	}
	if !e.begun {
		if _, err := io.WriteString(e.Out, csvHeader); err != nil {
			return err
		}
		e.begun = true
	}
	rows := make([][]string, len(records))
	for i := range records {
		rows[i] = csvRow(&records[i])
	}
	return csv.NewWriter(e.Out).WriteAll(rows)
}

func csvRow(r *link.Record) []string {
	count, flag := func(n int64) string { return strconv.FormatInt(n, 10) }, strconv.FormatBool
	stamp := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.Format(time.RFC3339Nano)
	}
	row := []string{
		r.ShortURL, r.Code, r.Domain, r.LongURL, r.Title, joinTags(r.Tags), r.Channel, count(r.Clicks), stamp(r.CreatedAt), r.Owner,
		stamp(r.ExpiresAt), count(r.MaxVisits), count(r.UsedVisits), r.VisitRate, flag(r.HasPassword), strconv.Itoa(r.Redirect),
		flag(r.ForwardQuery), flag(r.Disabled), flag(r.Banned), flag(r.Deleted), flag(r.ExactCase),
		// Earlier exports marked only the start of a cell, and must be read so.
		flag(true),
	}
	for i, cell := range row {
		row[i] = csvsafe.Cell(cell)
	}
	return row
}

// joinTags writes tags as a row of CSV, since a tag can hold a comma.
func joinTags(tags []string) string {
	if len(tags) == 0 {
		return ""
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll([][]string{tags}) // a Builder never fails
	return strings.TrimSuffix(text.String(), "\n")
}
