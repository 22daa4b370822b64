package click

import (
	"encoding/binary"
	"errors"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// lengthSize is enough, since all of a click's texts are short.
const lengthSize = 2

// ErrDamaged is returned for bytes that are no click.
var ErrDamaged = fault.Permanent(errors.New("a stored click cannot be read"))

// Profile lists the dimensions that end a person's click. Few clicks differ in all of them
// together, so whoever sums clicks can look them up at once.
var Profile = profileDimensions()

func profileDimensions() (profile []tally.Dimension) {
	for d := range tally.Dimensions {
		if d != tally.Source && d != tally.Channel && d != tally.Rule {
			profile = append(profile, d)
		}
	}
	return profile
}

// Append writes a click: its length in 2 bytes, little-endian, and then its fields. Numbers
// are varints, and text is its length and then its bytes.
//
//	quarter, link, second within the quarter, rule, visitor, owner, channel, campaign, kind
//	and for a Person: source, and each dimension of the Profile
//	or for a Bot:     its kind and sign, which format 2 lacks
//	or for a Loss:    the number lost
//
// A click that was written before a dimension was added ends before that.
func Append(out []byte, c *Click) []byte {
	start := len(out)
	out = append(out, 0, 0)
	out = binary.AppendUvarint(out, uint64(c.Second/quarterSeconds))
	out = appendText(out, string(c.Link))
	out = binary.AppendUvarint(out, uint64(c.Second%quarterSeconds))
	out = appendText(out, c.Values[tally.Rule])
	out = binary.AppendUvarint(out, c.Visitor)
	out = binary.AppendUvarint(out, uint64(c.Owner))
	out = appendText(out, c.Values[tally.Channel])
	out = appendText(out, c.Campaign)
	out = append(out, byte(c.Kind))
	switch c.Kind {
	case Person:
		out = appendText(out, c.Values[tally.Source])
		for _, d := range Profile {
			out = appendText(out, c.Values[d])
		}
	case Bot:
		out = appendText(out, string(c.Bot.Kind))
		out = appendText(out, string(c.Bot.Sign))
	case Loss:
		out = binary.AppendUvarint(out, uint64(c.Lost))
	}
	binary.LittleEndian.PutUint16(out[start:], uint16(len(out)-start-lengthSize))
	return out
}

func appendText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

// Cut returns the fields of the first click in data, and what follows it. fields is empty if
// there is no whole click.
func Cut(data string) (fields, rest string) {
	if len(data) < lengthSize {
		return "", data
	}
	end := lengthSize + int(data[0]) + int(data[1])<<8
	if end > len(data) {
		return "", data
	}
	return data[lengthSize:end], data[end:]
}

// Decoded is a click that has been read back. Its texts share memory with what it was read from.
type Decoded struct {
	Click
	// Key is the same for the clicks of one link in one quarter, and ProfileKey for those with the same Profile.
	Key, ProfileKey string
}

// Decode reads the fields that Cut has returned.
func (c *Decoded) Decode(fields string) error {
	*c = Decoded{}
	r := reader{rest: fields}
	c.readKey(&r)
	c.Second += int64(r.number())
	c.Values[tally.Rule] = r.text()
	c.Visitor = r.number()
	c.Owner = link.Owner(r.number())
	c.Values[tally.Channel] = r.text()
	c.Campaign = r.text()
	c.Kind = Kind(r.number())
	switch c.Kind {
	case Person:
		c.Values[tally.Source] = r.text()
		c.readProfile(&r, Profile)
	case Bot:
		if r.rest != "" {
			c.Bot = tally.Bot{Kind: tally.BotKind(r.text()), Sign: tally.Sign(r.text())}
		}
	case Loss:
		c.Lost = int64(r.number())
	}
	return r.err
}

func (c *Decoded) readKey(r *reader) {
	start := r.rest
	c.Second = store.Quarter(r.number()).Second()
	c.Link = store.ID(r.text())
	c.Key = r.since(start)
}

func (c *Decoded) readProfile(r *reader, dimensions []tally.Dimension) {
	start := r.rest
	for _, d := range dimensions {
		if r.rest == "" && d.Breakdown().Absent != "" {
			break
		}
		c.Values[d] = r.text()
	}
	c.ProfileKey = r.since(start)
}

// reader takes fields from the front of a string. Once one is cut short, it has an error.
type reader struct {
	rest string
	err  error
}

func (r *reader) number() uint64 {
	var n uint64
	for i := 0; i < len(r.rest) && i < binary.MaxVarintLen64; i++ {
		b := r.rest[i]
		n |= uint64(b&0x7f) << (7 * i)
		if b < 0x80 {
			r.rest = r.rest[i+1:]
			return n
		}
	}
	r.rest, r.err = "", ErrDamaged
	return 0
}

func (r *reader) text() string {
	length := r.number()
	if length > uint64(len(r.rest)) {
		r.rest, r.err = "", ErrDamaged
		return ""
	}
	text := r.rest[:length]
	r.rest = r.rest[length:]
	return text
}

// since returns what has been read since rest was start.
func (r *reader) since(start string) string { return start[:len(start)-len(r.rest)] }
