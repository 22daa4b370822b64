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

// appendClick writes a click as the journal holds it. Numbers are varints, and
// text is its length and then its bytes:
//
//	quarter, id, owner, channel, 1                     for a bot
//	quarter, id, owner, channel, 0, source, country,
//	device, browser, system                            for a person
func appendClick(out []byte, quarter store.Quarter, row *store.Row, v *visitor.Visitor) []byte {
	out = appendText(binary.AppendUvarint(out, uint64(quarter)), string(row.ID))
	out = appendText(binary.AppendUvarint(out, uint64(row.Owner)), row.Channel)
	if v.Bot {
		return append(out, 1)
	}
	out = appendText(appendText(append(out, 0), v.Source), v.Country)
	return appendText(appendText(appendText(out, v.Device), v.Browser), v.System)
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

func (r *reader) click(c *click) error {
	start := r.data
	c.quarter, c.id = store.Quarter(r.number()), r.text()
	c.key = start[:len(start)-len(r.data)]
	c.owner, c.channel, c.bot = link.Owner(r.number()), r.text(), r.number() == 1
	if !c.bot {
		c.source = r.text()
		start = r.data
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
