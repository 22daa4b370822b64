package shorten

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/xuri/excelize/v2"

	"duan/internal/files"
	"duan/internal/files/filestest"
	"duan/internal/lib/fault"
)

func TestColumnsThatDuanWroteAreFilledAnewAndOthersKept(t *testing.T) {
	for name, c := range map[string]struct{ in, out string }{
		"a mended result": {
			"url,short_url,error,note\nexample.com/a," + filestest.OurLink + ",,x\n\"example.com/b\",,no URL, y\n",
			"url,short_url,error,note\nexample.com/a,S1,,x\n\"example.com/b\",S2,, y\n",
		},
		"another shortener's links": {
			"url,short_url\nexample.com/a,https://other.example/a\n",
			"url,short_url,short_url_2\nexample.com/a,https://other.example/a,S1\n",
		},
		"a result beside the user's own columns": {
			"url,short_url,error,short_url_2,error_2\nexample.com/a,x,late," + filestest.OurLink + ",\nexample.com/b,,,,old\n",
			"url,short_url,error,short_url_2,error_2\nexample.com/a,x,late,S1,\nexample.com/b,,,S2,\n",
		},
		"the user's errors after the links": {
			"url,short_url,error\nexample.com/a," + filestest.OurLink + ",bounced\n,,x\n",
			"url,short_url,error,error_2\nexample.com/a,S1,bounced,\n,,x,the row has no URL\n",
		},
		"no header": {
			"Mei,https://example.com/a," + filestest.OurLink + ",\nLi,https://example.com/b,,old\n",
			"Mei,https://example.com/a,S1,\nLi,https://example.com/b,S2,\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if j := bulk(t, filestest.FileOf("in.csv", c.in), Options{}); j.Out.String() != c.out {
				t.Errorf("wrote\n%swant\n%swith the messages\n%s", &j.Out, c.out, &j.Said)
			}
		})
	}
}

func TestAWorkbooksResultColumnsAreFilledAnew(t *testing.T) {
	rows := [][]string{{"url", "short_url", "error", "note"}, {"example.com/a", filestest.OurLink}, {"example.com/b", "", "old", "x"}}
	text := filestest.WorkbookOf(t, rows, func(*excelize.File) error { return nil })
	out, err := excelize.OpenReader(strings.NewReader(bulk(t, filestest.FileOf("in.xlsx", text), Options{}).Out.String()))
	must(t, err)
	defer out.Close()
	got, err := out.GetRows(filestest.FirstSheet)
	must(t, err)
	if want := "[[url short_url error note] [example.com/a S1] [example.com/b S2  x]]"; fmt.Sprint(got) != want {
		t.Errorf("wrote %q", got)
	}
}

func TestARowsKeyIsTheReleasedOneInTheSheetAndInItsResult(t *testing.T) {
	const released = "bulk W8mCr9FKBPUsMVDdgMdUbE5e"
	for _, text := range []string{
		"name,url\nMei,https://example.com/a\n",
		"name,url,short_url,error\nMei,https://example.com/a," + filestest.OurLink + ",\n",
	} {
		if got := bulk(t, filestest.FileOf("in.csv", text), Options{Distinct: true}).Requests[0].IdempotencyKey; got != released {
			t.Errorf("%q has the key %q", text, got)
		}
	}
}

func TestARowThatNowFailsNamesTheLinkThatItHad(t *testing.T) {
	j := bulk(t, filestest.FileOf("in.csv", "url,expires,short_url\nexample.com/a,soon,"+filestest.OurLink+"\n"), Options{})
	if !strings.Contains(j.Out.String(), "an earlier run gave it "+filestest.OurLink) {
		t.Errorf("wrote\n%s", &j.Out)
	}
}

func TestARunThatWaitsForItsRateSaysHowLongIsLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limited := fault.Received{Reason: fault.RateLimited, Values: []fault.Value{{Name: "rate", Text: "1/s"}}}
		backend := &filestest.Recorder{Refusals: []error{limited.Err().After(time.Second)}}
		plan, err := NewPlan(t.Context(), backend, filestest.FileOf("in.txt", strings.Repeat("example.com\n", 600)), Options{}, filestest.Today)
		must(t, err)
		defer plan.Close()
		var said fault.Note
		_, err = plan.Run(t.Context(), io.Discard, files.Watcher{Waiting: func(n fault.Note) { said = n }})
		if err != nil || !strings.Contains(said.String(), "rate limit of 1/s new links; about 10 minutes left") {
			t.Errorf("said %q, %v", said, err)
		}
	})
}
