package bulk

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/xuri/excelize/v2"

	"duan/internal/lib/fault"
)

const ourLink = "https://s.example/go/a"

func TestColumnsThatDuanWroteAreFilledAnewAndOthersKept(t *testing.T) {
	for name, c := range map[string]struct{ in, out string }{
		"a mended result": {
			"url,short_url,error,note\nexample.com/a," + ourLink + ",,x\n\"example.com/b\",,no URL, y\n",
			"url,short_url,error,note\nexample.com/a,S1,,x\n\"example.com/b\",S2,, y\n",
		},
		"another shortener's links": {
			"url,short_url\nexample.com/a,https://other.example/a\n",
			"url,short_url,short_url_2\nexample.com/a,https://other.example/a,S1\n",
		},
		"a result beside the user's own columns": {
			"url,short_url,error,short_url_2,error_2\nexample.com/a,x,late," + ourLink + ",\nexample.com/b,,,,old\n",
			"url,short_url,error,short_url_2,error_2\nexample.com/a,x,late,S1,\nexample.com/b,,,S2,\n",
		},
		"the user's errors after the links": {
			"url,short_url,error\nexample.com/a," + ourLink + ",bounced\n,,x\n",
			"url,short_url,error,error_2\nexample.com/a,S1,bounced,\n,,x,the row has no URL\n",
		},
		"no header": {
			"Mei,https://example.com/a," + ourLink + ",\nLi,https://example.com/b,,old\n",
			"Mei,https://example.com/a,S1,\nLi,https://example.com/b,S2,\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if j := bulk(t, fileOf("in.csv", c.in), ShortenOptions{}); j.out.String() != c.out {
				t.Errorf("wrote\n%swant\n%swith the messages\n%s", &j.out, c.out, &j.said)
			}
		})
	}
}

func TestAWorkbooksResultColumnsAreFilledAnew(t *testing.T) {
	rows := [][]string{{"url", "short_url", "error", "note"}, {"example.com/a", ourLink}, {"example.com/b", "", "old", "x"}}
	text := workbookOf(t, rows, func(*excelize.File) error { return nil })
	out, err := excelize.OpenReader(strings.NewReader(bulk(t, fileOf("in.xlsx", text), ShortenOptions{}).out.String()))
	must(t, err)
	defer out.Close()
	got, err := out.GetRows(first)
	must(t, err)
	if want := "[[url short_url error note] [example.com/a S1] [example.com/b S2  x]]"; fmt.Sprint(got) != want {
		t.Errorf("wrote %q", got)
	}
}

func TestARowsKeyIsTheReleasedOneInTheSheetAndInItsResult(t *testing.T) {
	const released = "bulk W8mCr9FKBPUsMVDdgMdUbE5e"
	for _, text := range []string{
		"name,url\nMei,https://example.com/a\n",
		"name,url,short_url,error\nMei,https://example.com/a," + ourLink + ",\n",
	} {
		if got := bulk(t, fileOf("in.csv", text), ShortenOptions{Distinct: true}).requests[0].IdempotencyKey; got != released {
			t.Errorf("%q has the key %q", text, got)
		}
	}
}

func TestARowThatNowFailsNamesTheLinkThatItHad(t *testing.T) {
	j := bulk(t, fileOf("in.csv", "url,expires,short_url\nexample.com/a,soon,"+ourLink+"\n"), ShortenOptions{})
	if !strings.Contains(j.out.String(), "an earlier run gave it "+ourLink) {
		t.Errorf("wrote\n%s", &j.out)
	}
}

func TestARunThatWaitsForItsRateSaysHowLongIsLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limited := fault.Received{Reason: fault.RateLimited, Values: []fault.Value{{Name: "rate", Text: "1/s"}}}
		backend := &recorder{refusals: []error{limited.Err().After(time.Second)}}
		plan, err := NewPlan(t.Context(), backend, fileOf("in.txt", strings.Repeat("example.com\n", 600)), ShortenOptions{}, today)
		must(t, err)
		defer plan.Close()
		var said fault.Note
		_, err = plan.Run(t.Context(), io.Discard, Watcher{Waiting: func(n fault.Note) { said = n }})
		if err != nil || !strings.Contains(said.String(), "rate limit of 1/s new links; about 10 minutes left") {
			t.Errorf("said %q, %v", said, err)
		}
	})
}
