package stats

import (
	"encoding/csv"
	"io"
	"strconv"
	"time"

	"duan/internal/lib/csvsafe"
	"duan/internal/store/tally"
)

func clickColumns() []string {
	columns := []string{"id", "time", "code", "domain", "short_url", "campaign", "channel", "external_id", "bot"}
	for _, d := range Filterable() {
		columns = append(columns, d.Breakdown().Field)
	}
	return append(columns, "bot_kind", "bot_reason")
}

// ClickCSV writes clicks as rows, under one header.
type ClickCSV struct {
	writer *csv.Writer
}

// StartClickCSV starts a file, with the mark by which Excel knows UTF-8.
func StartClickCSV(out io.Writer) (*ClickCSV, error) {
	if _, err := io.WriteString(out, "\uFEFF"); err != nil {
		return nil, err
	}
	file := &ClickCSV{writer: csv.NewWriter(out)}
	return file, file.writer.WriteAll([][]string{clickColumns()})
}

// Write adds some clicks.
func (file *ClickCSV) Write(clicks []Click) error {
	dimensions := Filterable()
	rows := make([][]string, len(clicks))
	for i, c := range clicks {
		rows[i] = []string{
			c.ID, c.Time.Format(time.RFC3339), c.Code, c.Domain, c.ShortURL, c.Campaign, c.Values[tally.Channel], c.ExternalID,
			strconv.FormatBool(c.Bot),
		}
		for _, d := range dimensions {
			rows[i] = append(rows[i], c.Values[d])
		}
		rows[i] = append(rows[i], string(c.BotKind), string(c.BotReason))
		for j, cell := range rows[i] {
			rows[i][j] = csvsafe.Cell(cell)
		}
	}
	return file.writer.WriteAll(rows)
}
