package parse

import (
	"testing"
	"time"

	"duan/internal/lib/sheet"
)

// readAlone reads an expiry as if it were a file's only date.
func readAlone(text string) (time.Time, error) {
	d, c := &Dates{Zone: time.UTC}, sheet.Cell{Text: text}
	d.Observe(1, c)
	if _, err := d.Settle(); err != nil {
		return time.Time{}, err
	}
	return d.Expiry(c)
}

var spellings = map[time.Time][]string{
	time.Date(2030, 2, 1, 0, 0, 0, 0, time.UTC): {
		"2030-01-31", "2030/1/31", "2030.01.31", "20300131", "31.01.2030", "1/31/2030", "2030年1月31日", "２０３０－０１－３１",
		"31 Jan 2030", "January 31st, 2030", "Thu, 31-Jan-2030",
	},
	time.Date(2030, 1, 31, 18, 0, 0, 0, time.UTC): {
		"2030-01-31 18:00", "2030-01-31T18:00:00.000Z", "2030-01-31 23:30:00+05:30", "1/31/2030 6:00 PM", "2030/1/31 下午6:00", "Thu, 31 Jan 2030 13:00:00 -0500",
	},
	{}: {"", "Never", "9999-12-31"},
}

func TestDatesAreReadAsPeopleSpellThem(t *testing.T) {
	for want, texts := range spellings {
		for _, text := range texts {
			if got, err := readAlone(text); err != nil || !got.Equal(want) {
				t.Errorf("%q gave %v, %v; want %v", text, got, err, want)
			}
		}
	}
}

func TestDoubtfulDatesAreRefused(t *testing.T) {
	for _, text := range []string{
		"01/02/2030", "30/01/31", "2030-02-30", "2030-01", "47514", "2030-01-31 25:00", "2030-01-31 18:00 CST", "2030-01-31 18:00+99:00", "0001-01-01T00:00:00Z", "soon",
	} {
		if got, err := readAlone(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func FuzzDates(f *testing.F) {
	for _, texts := range spellings {
		for _, text := range texts {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := readAlone(text)
		if err != nil || got.IsZero() {
			return
		}
		sent, err := got.MarshalText()
		if err != nil {
			t.Fatal(err)
		}
		if again, err := readAlone(string(sent)); got.Year() > 1971 && got.Year() < 9998 && (err != nil || !again.Equal(got)) {
			t.Errorf("%q gave %s, which reads as %v, %v", text, sent, again, err)
		}
	})
}
