package click

import (
	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// This file reads the two encodings that are no longer written. In both, a click has no length of its own.

var firstProfile = []tally.Dimension{tally.Country, tally.Device, tally.Browser, tally.System}

// DecodeJournal1 reads the first click in a frame of format 1's journal, and returns what follows it:
//
//	quarter, link, owner, channel, kind, and for a Person: source, country, device, browser, system
//
// Second is the start of the quarter.
func (c *Decoded) DecodeJournal1(data string) (rest string, err error) {
	*c = Decoded{}
	r := reader{rest: data}
	c.readKey(&r)
	c.Owner = link.Owner(r.number())
	c.Values[tally.Channel] = r.text()
	if r.number() == uint64(Bot) {
		c.Kind = Bot
	} else {
		c.Values[tally.Source] = r.text()
		c.readProfile(&r, firstProfile)
	}
	return r.rest, r.err
}

// DecodeBlock2 reads the first click in a kept block of format 2, and returns what follows it:
//
//	second, owner, kind, link, campaign, source, country, device, browser, system, rule
func (c *Decoded) DecodeBlock2(data string) (rest string, err error) {
	*c = Decoded{}
	r := reader{rest: data}
	c.Second = int64(r.number())
	c.Owner = link.Owner(r.number())
	c.Kind = Kind(r.number())
	c.Link = store.ID(r.text())
	c.Campaign = r.text()
	c.Values[tally.Source] = r.text()
	c.readProfile(&r, firstProfile)
	c.Values[tally.Rule] = r.text()
	return r.rest, r.err
}
