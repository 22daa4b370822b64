// Package clicks counts visits. A redirect appends its click to a buffer; once
// a second the buffer goes to a journal in the data folder; and in the
// background the journal is summed and added to the store. No click is counted
// twice, and a crash loses only what was still in the buffer.
package clicks

import (
	"encoding/binary"
	"errors"

	"duan/internal/link"
	"duan/internal/node/visitor"
	"duan/internal/store"
)

// details is what a click holds besides its link and its kind of visitor.
type details struct {
	// second is since 1970.
	second int64
	// hash tells one visitor from another, or is 0.
	hash uint64
}

const (
	quarterSeconds = 15 * 60
	// lengthSize is enough, since an id, a channel, a campaign and a source are all short.
	lengthSize = 2
)

// The kinds of click, as the journal holds them.
const (
	kindPerson = iota
	kindBot
	kindFallback
	// kindLoss is no click, but a note of how many could not be kept.
	kindLoss
)

// appendClick writes a click as the journal holds it: its length in 2 bytes,
// little-endian, and then its fields. Numbers are varints, and text is its length
// and then its bytes:
//
//	quarter, id, second within the quarter, rule, hash, owner, channel, campaign, and then
//	1                                                for a bot
//	0, source, country, device, browser, system      for a person
//	2                                                for a person who went to the fallback
//	3, clicks                                        for a loss, whose other fields are empty
//
// rule is the name of the rule that chose the destination, or is empty.
// A reader skips whatever follows these, so fields can be added at the end.
func appendClick(out []byte, row *store.Row, v *visitor.Visitor, d details) []byte {
	start := len(out)
	out = append(out, 0, 0)
	out = binary.AppendUvarint(out, uint64(d.second/quarterSeconds))
	out = appendText(out, string(row.ID))
	out = binary.AppendUvarint(out, uint64(d.second%quarterSeconds))
	out = appendText(out, v.Rule)
	out = binary.AppendUvarint(out, d.hash)
	out = binary.AppendUvarint(out, uint64(row.Owner))
	out = appendText(out, row.Channel)
	out = appendText(out, row.Campaign)
	switch {
	case v.Bot:
		out = append(out, kindBot)
	case v.FellBack:
		out = append(out, kindFallback)
	default:
		out = append(out, kindPerson)
		out = appendText(out, v.Source)
		out = appendText(out, v.Country)
		out = appendText(out, v.Device)
		out = appendText(out, v.Browser)
		out = appendText(out, v.System)
	}
	binary.LittleEndian.PutUint16(out[start:], uint16(len(out)-start-lengthSize))
	return out
}

// appendLoss writes a note that some clicks of a quarter of an hour are lost.
func appendLoss(out []byte, quarter store.Quarter, clicks int64) []byte {
	const emptyFields = 7 // from the id to the campaign
	fields := binary.AppendUvarint(nil, uint64(quarter))
	fields = append(fields, make([]byte, emptyFields)...)
	fields = binary.AppendUvarint(append(fields, kindLoss), uint64(clicks))
	return append(binary.LittleEndian.AppendUint16(out, uint16(len(fields))), fields...)
}

func appendText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

// click is one click read back. Its slices point into the frame that held it.
type click struct {
	// key is the encoded quarter and id, and profile the encoded country,
	// device, browser and system.
	key, profile []byte
	quarter      store.Quarter
	id           []byte
	owner        link.Owner
	channel      []byte
	bot          bool
	source       []byte
	// The rest are zero in a click of the first format.
	campaign, rule []byte
	fellBack       bool
	// lost is above zero for a note of a loss.
	lost int64
	details
}

var errBadClick = errors.New("a click in the journal cannot be read")

// reader takes fields from the front of data, and is bad once one is cut short.
type reader struct {
	data []byte
	bad  bool
}

func (r *reader) number() uint64 {
	if len(r.data) > 0 && r.data[0] < 0x80 {
		n := r.data[0]
		r.data = r.data[1:]
		return uint64(n)
	}
	n, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.data, r.bad = nil, true
		return 0
	}
	r.data = r.data[size:]
	return n
}

func (r *reader) text() []byte {
	length := r.number()
	if length > uint64(len(r.data)) {
		r.data, r.bad = nil, true
		return nil
	}
	text := r.data[:length]
	r.data = r.data[length:]
	return text
}

// prefixed returns the fields of the next click, or nil if there is no whole one.
func (r *reader) prefixed() []byte {
	if len(r.data) < lengthSize {
		return nil
	}
	end := lengthSize + int(binary.LittleEndian.Uint16(r.data))
	if end == lengthSize || end > len(r.data) {
		return nil
	}
	fields := r.data[lengthSize:end]
	r.data = r.data[end:]
	return fields
}

// decode is the reverse of appendClick.
func (c *click) decode(fields []byte) error {
	r := reader{data: fields}
	c.quarter = store.Quarter(r.number())
	c.id = r.text()
	c.key = fields[:len(fields)-len(r.data)]
	c.second = int64(c.quarter)*quarterSeconds + int64(r.number())
	c.rule = r.text()
	c.hash = r.number()
	c.owner = link.Owner(r.number())
	c.channel = r.text()
	c.campaign = r.text()
	kind := r.number()
	c.bot, c.fellBack = kind == kindBot, kind == kindFallback
	c.lost = 0
	if kind == kindLoss {
		c.lost = int64(r.number())
	} else if !c.bot && !c.fellBack {
		c.source = r.text()
		start := r.data
		for range profileDimensions {
			r.text()
		}
		c.profile = start[:len(start)-len(r.data)]
	}
	if r.bad {
		return errBadClick
	}
	return nil
}
