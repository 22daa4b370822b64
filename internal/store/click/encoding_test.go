package click

import (
	"testing"

	"duan/internal/store/tally"
)

func TestEachKindOfClickComesBackAsItWasWritten(t *testing.T) {
	person := Click{Link: "\x02春", Second: 1_800_000_899, Owner: 300, Campaign: "spring", Visitor: 1<<64 - 1}
	for d := range tally.Dimensions {
		person.Values[d] = d.Breakdown().Field
	}
	scanner := Click{Link: "a", Kind: Bot, Bot: tally.Bot{Kind: tally.Scanner, Sign: tally.Sweep}}
	for _, want := range []Click{person, scanner, {Link: "a", Kind: Fallback}, {Kind: Loss, Lost: 1 << 40}, {}} {
		fields, rest := Cut(string(Append(nil, &want)) + "more")
		var got Decoded
		if err := got.Decode(fields); err != nil || got.Click != want || rest != "more" {
			t.Errorf("got %+v (%v), want %+v", got.Click, err, want)
		}
	}
}

func TestReleasedEncodingsAreStillRead(t *testing.T) {
	want := Click{Link: "id", Second: 900, Owner: 7}
	copy(want.Values[:], []string{"t.co", "NZ", "tv", "b", "s"})
	const values = "\x04t.co\x02NZ\x02tv\x01b\x01s"
	var c Decoded
	for name, decode := range map[string]func() error{
		"journal 1": func() error { _, err := c.DecodeJournal1("\x01\x02id\x07\x00\x00" + values); return err },
		"journal 2": func() error { return c.Decode("\x01\x02id\x00\x00\x00\x07\x00\x00\x00" + values) },
		"block 2":   func() error { _, err := c.DecodeBlock2("\x84\x07\x07\x00\x02id\x00" + values + "\x00"); return err },
	} {
		if err := decode(); err != nil || c.Click != want {
			t.Errorf("%s gives %+v (%v)", name, c.Click, err)
		}
	}
}
