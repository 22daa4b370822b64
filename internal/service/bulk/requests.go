package bulk

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// requests returns a row's links, one for each channel.
func (p *Plan) requests(row *sheet.Row) (_ []link.Request, err error) {
	if err := p.layout.overflow(p.table, row); err != nil {
		return nil, err
	}
	o, cell := &p.options, func(f field) sheet.Cell { return p.layout.cell(row, f) }
	r := link.Request{
		Alias: cell(fieldAlias).Text, Domain: o.Domain, Channel: cell(fieldChannel).Text, Secret: o.Secret,
		Settings: link.Settings{Title: strings.Join(strings.Fields(cell(fieldTitle).Text), " "), MaxVisits: o.MaxVisits},
	}
	if r.Tags, err = link.CleanTags(slices.Concat(splitTags(cell(fieldTags).Text), o.Tags)); err != nil {
		return nil, err
	}
	if p.template != nil {
		r.LongURL, err = p.template.fill(row)
	} else {
		r.LongURL, err = destinationIn(cell(fieldURL))
	}
	if err != nil {
		return nil, err
	}
	expires := cell(fieldExpires)
	if _, isLength := link.ParseLength(expires.Text); expires.Text == "" || isLength {
		if !isLength {
			expires.Text = o.Expires
		}
		r.ExpiresAt, err = link.ParseExpiry(expires.Text, p.now.In(p.dates.zone))
	} else {
		r.ExpiresAt, err = p.dates.expiry(expires)
	}
	if err != nil {
		return nil, err
	}
	if o.Distinct {
		r.Reuse = new(false)
	}
	requests := slices.Repeat([]link.Request{r}, max(len(o.Channels), 1))
	// A length such as 7d gives another time at each run, and so another request.
	length, isLength := link.ParseLength(expires.Text)
	// The service finds a link by its fields, which do not name the campaign.
	needsKey := p.service.Reuse != "always" || o.Distinct || isLength || o.Campaign != ""
	for i := range requests {
		if len(o.Channels) > 0 {
			requests[i].Channel = o.Channels[i]
		}
		if needsKey {
			requests[i].IdempotencyKey = p.key(requests[i], length, row)
		} else {
			requests[i].KeepEarlier = true
		}
	}
	return requests, nil
}

// key is the same for a row at each run. It does not depend on what other rows
// hold, so that mending one makes no duplicates of the others. Only its place
// tells a distinct row from its twin, so such a row must not move.
// Keys are stored, so what they cover can never change.
func (p *Plan) key(r link.Request, length time.Duration, row *sheet.Row) string {
	if length != 0 {
		r.ExpiresAt = time.Time{}
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q %q %q %q %d %d %d %t", p.options.Campaign, r.LongURL, r.Alias, r.Domain, r.Channel, r.Title, r.Tags,
		r.ExpiresAt.Unix(), length, r.MaxVisits, r.Secret)
	if p.options.Distinct {
		fmt.Fprintf(hash, " %d", row.Number)
		row = p.results.withoutResults(row)
		for _, c := range row.Cells[:row.Width()] {
			fmt.Fprintf(hash, " %q", c.Text)
		}
	}
	return "bulk " + base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:18])
}
