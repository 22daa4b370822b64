package shorten

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	"duan/internal/files/layout"
	"duan/internal/files/parse"
	"duan/internal/lib/csvsafe"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// requests returns a row's links, one for each channel.
func (p *Plan) requests(row *sheet.Row) (_ []link.Request, err error) {
	if err := p.layout.Overflow(p.table, row); err != nil {
		return nil, err
	}
	o, cell := &p.options, func(f layout.Field) sheet.Cell { return p.layout.Cell(row, f) }
	text := func(f layout.Field) string { return csvsafe.Unguard(cell(f).Text) }
	r := link.Request{
		Alias: text(layout.Alias), Domain: o.Domain, Channel: text(layout.Channel), Secret: o.Secret,
		Settings: link.Settings{Title: strings.Join(strings.Fields(text(layout.Title)), " "), MaxVisits: o.MaxVisits},
	}
	if r.Tags, err = link.CleanTags(slices.Concat(parse.Tags(text(layout.Tags)), o.Tags)); err != nil {
		return nil, err
	}
	r.Campaign = p.campaign
	if r.ExternalID, err = idIn(cell(layout.ExternalID)); err != nil {
		return nil, err
	}
	requests, err := p.forEachChannel(r, row)
	if err != nil {
		return nil, err
	}
	var expiresAt time.Time
	expires := cell(layout.Expires)
	if _, isLength := link.ParseLength(expires.Text); expires.Text == "" || isLength {
		if !isLength {
			expires.Text = o.Expires
		}
		expiresAt, err = link.ParseExpiry(expires.Text, p.now.In(p.dates.Zone))
	} else {
		expiresAt, err = p.dates.Expiry(expires)
	}
	if err != nil {
		return nil, err
	}
	// A length such as 7d gives another time at each run, and so another request.
	length, isLength := link.ParseLength(expires.Text)
	// Under a campaign, the key also holds a row to a link that is outside it.
	needsKey := p.service.Reuse != "always" || o.Distinct || isLength || o.Campaign != ""
	for i := range requests {
		requests[i].ExpiresAt = expiresAt
		if o.Distinct {
			requests[i].Reuse = new(false)
		}
		// Format 1 found these links by their fields, whatever the campaign.
		requests[i].KeepFormat1 = p.campaign != "" && !o.Distinct && !isLength
		if needsKey {
			requests[i].IdempotencyKey = p.key(requests[i], length, row)
		} else {
			requests[i].KeepEarlier = true
		}
	}
	return requests, nil
}

// forEachChannel returns r for each channel, with its destination.
func (p *Plan) forEachChannel(r link.Request, row *sheet.Row) (requests []link.Request, err error) {
	channels := p.options.Channels
	if len(channels) == 0 {
		channels = []string{r.Channel}
	}
	if p.template == nil {
		if r.LongURL, err = parse.Destination(p.layout.Cell(row, layout.URL)); err != nil {
			return nil, err
		}
	}
	for _, r.Channel = range channels {
		if p.template != nil {
			if r.LongURL, err = p.template.fill(row, &r, strings.TrimSpace(p.options.Campaign)); err != nil {
				return nil, err
			}
		}
		requests = append(requests, r)
	}
	return requests, nil
}

// idIn reads a row's id as a template would, and refuses one that a spreadsheet has spoilt.
func idIn(cell sheet.Cell) (string, error) {
	id := templateValue(cell)
	if id != "" && (formulaError.MatchString(id) || sheet.Rounded(id)) {
		return "", errIDSpoilt.New(id)
	}
	return link.CleanExternalID(id)
}

// key is the same for a row at each run. It does not depend on what other rows
// hold, so that mending one makes no duplicates of the others. Only its place
// tells a distinct row from its twin, so such a row must not move.
// Keys are stored, so a row that had one must always get the same.
func (p *Plan) key(r link.Request, length time.Duration, row *sheet.Row) string {
	if length != 0 {
		r.ExpiresAt = time.Time{}
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q %q %q %q %d %d %d %t", p.options.Campaign, r.LongURL, r.Alias, r.Domain, r.Channel, r.Title, r.Tags,
		r.ExpiresAt.Unix(), length, r.MaxVisits, r.Secret)
	if r.ExternalID != "" {
		fmt.Fprintf(hash, " id %q", r.ExternalID)
	}
	if p.options.Distinct {
		fmt.Fprintf(hash, " %d", row.Number)
		row = p.results.withoutResults(row)
		for _, c := range row.Cells[:row.Width()] {
			fmt.Fprintf(hash, " %q", c.Text)
		}
	}
	return "bulk " + base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:18])
}
