package campaignpages

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"duan/internal/files/results"

	"duan/internal/lib/csvsafe"
	"duan/internal/service/campaigns"
	"duan/internal/web/httpx"
	"duan/internal/web/i18n"
)

// campaignResults downloads a row for each person of a campaign, or only for some kind of them.
func campaignResults(rq *request) error {
	campaign, err := rq.campaign()
	if err != nil {
		return err
	}
	only := rq.URL.Query().Get("only")
	if !results.Outcome(only).IsKnown() {
		only = ""
	}
	roster, err := rq.App.Campaigns.Roster(rq.Context(), rq.Actor(), &campaign)
	if err != nil {
		return err
	}
	columns := rq.personColumns(&campaign, roster.Names)
	rq.Attach(campaign.Name + "-" + cmp.Or(only, "results") + ".csv")
	err = httpx.Download(rq.Writer, "text/csv; charset=utf-8", func(w io.Writer) error {
		// The mark makes Excel read the file as UTF-8.
		if _, err := io.WriteString(w, "\ufeff"); err != nil {
			return err
		}
		out := csv.NewWriter(w)
		writeRow := func(cellOf func(personColumn) string) error {
			cells := make([]string, len(columns))
			for i, column := range columns {
				cells[i] = csvsafe.Cell(cellOf(column))
			}
			return out.Write(cells)
		}
		if err := writeRow(func(c personColumn) string { return c.heading }); err != nil {
			return err
		}
		err := roster.Each(rq.Context(), func(p *campaigns.Person) error {
			if !results.Outcome(only).Keeps(p.Clicks > 0, p.Conversions > 0) {
				return nil
			}
			return writeRow(func(c personColumn) string { return c.cell(p) })
		})
		out.Flush()
		return cmp.Or(err, out.Error())
	})
	rq.Writer.Header().Del("Content-Disposition") // an error is a page
	return err
}

type personColumn struct {
	heading string
	cell    func(*campaigns.Person) string
}

// personColumns are a person's id, the owner's kept columns, the clicks, and each channel's link.
func (rq *request) personColumns(c *campaigns.Campaign, kept []string) []personColumn {
	columns := []personColumn{{rq.Say(i18n.Message("Customer's id")), func(p *campaigns.Person) string { return p.ID }}}
	for _, name := range kept {
		columns = append(columns, personColumn{name, func(p *campaigns.Person) string {
			return distinct(p, func(l campaigns.PersonsLink) string { return l.Metadata[name] })
		}})
	}
	timeColumn := func(label i18n.Message, timeOf func(*campaigns.Person) time.Time) personColumn {
		return personColumn{fmt.Sprintf("%s (%s)", rq.Say(label), rq.Zone), func(p *campaigns.Person) string {
			if timeOf(p).IsZero() {
				return ""
			}
			return rq.Exactly(timeOf(p))
		}}
	}
	columns = append(columns,
		personColumn{rq.Say(i18n.Message("Clicks")), func(p *campaigns.Person) string { return strconv.FormatInt(p.Clicks, 10) }},
		timeColumn(i18n.Message("First click"), func(p *campaigns.Person) time.Time { return p.FirstAt() }),
		timeColumn(i18n.Message("Last click"), func(p *campaigns.Person) time.Time { return p.LastAt() }),
	)
	if c.HasSales() {
		for i, label := range []i18n.Message{i18n.Message("Conversions"), i18n.Message("Revenue"), i18n.Message("Currency")} {
			columns = append(columns, personColumn{rq.Say(label), func(p *campaigns.Person) string { return results.SalesCells(p.Sales)[i] }})
		}
	}
	// A campaign lists only so many channels. With that many, or with one, all of a person's links share a column.
	if len(c.Channels) == 1 || len(c.Channels) == campaigns.MaxChannels {
		return append(columns, rq.linkColumn("", func(campaigns.PersonsLink) bool { return true }))
	}
	for _, channel := range c.Channels {
		suffix := " (" + cmp.Or(channel.Name, rq.Say(i18n.Message("None"))) + ")"
		inChannel := func(l campaigns.PersonsLink) bool { return l.Channel == channel.Name }
		columns = append(columns, rq.linkColumn(suffix, inChannel), rq.clicksColumn(suffix, inChannel))
	}
	return columns
}

func (rq *request) linkColumn(suffix string, counts func(campaigns.PersonsLink) bool) personColumn {
	return personColumn{rq.Say(i18n.Message("Short link")) + suffix, func(p *campaigns.Person) string {
		return distinct(p, func(l campaigns.PersonsLink) string {
			if !counts(l) {
				return ""
			}
			return rq.App.Site.ShortURL(l.Ref)
		})
	}}
}

func (rq *request) clicksColumn(suffix string, counts func(campaigns.PersonsLink) bool) personColumn {
	return personColumn{rq.Say(i18n.Message("Clicks")) + suffix, func(p *campaigns.Person) string {
		var clicks int64
		for _, l := range p.Links {
			if counts(l) {
				clicks += l.Clicks
			}
		}
		return strconv.FormatInt(clicks, 10)
	}}
}

// distinct joins the different values that a person's links have.
func distinct(p *campaigns.Person, valueOf func(campaigns.PersonsLink) string) string {
	var values []string
	seen := map[string]bool{"": true}
	for _, l := range p.Links {
		if value := valueOf(l); !seen[value] {
			seen[value] = true
			values = append(values, value)
		}
	}
	return strings.Join(values, " | ")
}
