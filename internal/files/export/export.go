// Package export writes links as CSV or JSON Lines.
package export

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

// Writer writes links in a format that Import reads back.
type Writer struct {
	Format Format
	Out    io.Writer
	begun  bool
}

// csvColumn is one column of a CSV export.
type csvColumn struct {
	heading string
	cell    func(*link.Record) string
}

// csvColumns only grows at its end, since scripts may read columns by their place.
var csvColumns = []csvColumn{
	{"short_url", func(r *link.Record) string { return r.ShortURL }},
	{"code", func(r *link.Record) string { return r.Code }},
	{"domain", func(r *link.Record) string { return r.Domain }},
	{"long_url", func(r *link.Record) string { return r.LongURL }},
	{"title", func(r *link.Record) string { return r.Title }},
	{"tags", func(r *link.Record) string { return joinTags(r.Tags) }},
	{"channel", func(r *link.Record) string { return r.Channel }},
	{"clicks", func(r *link.Record) string { return strconv.FormatInt(r.Clicks, 10) }},
	{"created_at", func(r *link.Record) string { return timeCell(r.CreatedAt) }},
	{"owner", func(r *link.Record) string { return r.Owner }},
	{"expires_at", func(r *link.Record) string { return timeCell(r.ExpiresAt) }},
	{"max_visits", func(r *link.Record) string { return strconv.FormatInt(r.MaxVisits, 10) }},
	{"used_visits", func(r *link.Record) string { return strconv.FormatInt(r.UsedVisits, 10) }},
	{"visit_rate", func(r *link.Record) string { return r.VisitRate }},
	{"has_password", func(r *link.Record) string { return strconv.FormatBool(r.HasPassword) }},
	{"redirect", func(r *link.Record) string { return strconv.Itoa(r.Redirect) }},
	{"forward_query", func(r *link.Record) string { return strconv.FormatBool(r.ForwardQuery) }},
	{"disabled", func(r *link.Record) string { return strconv.FormatBool(r.Disabled) }},
	{"banned", func(r *link.Record) string { return strconv.FormatBool(r.Banned) }},
	{"deleted", func(r *link.Record) string { return strconv.FormatBool(r.Deleted) }},
	{"exact_case", func(r *link.Record) string { return strconv.FormatBool(r.ExactCase) }},
	// Earlier exports marked only the start of a cell, and must be read so.
	{"formulas_marked", func(*link.Record) string { return "true" }},
	{"campaign", func(r *link.Record) string { return r.Campaign }},
	{"external_id", func(r *link.Record) string { return r.ExternalID }},
	{"metadata", func(r *link.Record) string { return JSONCell(r.Metadata, len(r.Metadata) > 0) }},
	{"first_click", func(r *link.Record) string { return timeCell(r.FirstClickAt) }},
	{"last_click", func(r *link.Record) string { return timeCell(r.LastClickAt) }},
	{"editable", func(r *link.Record) string { return strconv.FormatBool(r.Editable) }},
	{"rules", func(r *link.Record) string { return JSONCell(r.Rules, len(r.Rules) > 0) }},
	{"fallback_url", func(r *link.Record) string { return r.FallbackURL }},
	{"starts_at", func(r *link.Record) string { return timeCell(r.StartsAt) }},
	{"open_in_browser", func(r *link.Record) string { return strconv.FormatBool(r.OpenInBrowser) }},
	{"card", func(r *link.Record) string { return JSONCell(r.Card, r.Card != link.Card{}) }},
	{"team", func(r *link.Record) string { return r.Team }},
	{"maker", func(r *link.Record) string { return r.Maker }},
	{"click_id_param", func(r *link.Record) string { return r.ClickIDParam }},
}

// csvHeader starts with the mark that makes Excel read the file as UTF-8.
func csvHeader() string {
	headings := make([]string, len(csvColumns))
	for i, column := range csvColumns {
		headings[i] = column.heading
	}
	return "\ufeff" + strings.Join(headings, ",") + "\n"
}

// Write adds links. With none, it still writes a CSV file's header.
func (e *Writer) Write(records []link.Record) error {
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
		if _, err := io.WriteString(e.Out, csvHeader()); err != nil {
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
	row := make([]string, len(csvColumns))
	for i, column := range csvColumns {
		row[i] = csvsafe.Cell(column.cell(r))
	}
	return row
}

func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

// JSONCell writes a field that has parts, or nothing if it is not set.
func JSONCell[T any](value T, isSet bool) string {
	if !isSet {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a link's fields are stored as JSON
	return strings.TrimSuffix(text.String(), "\n")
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
