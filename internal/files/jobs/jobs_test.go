package jobs

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"duan/internal/files/shorten"
	"duan/internal/link"
)

const phones = "姓名,手机号,标题\n张三,13800138000,先生\n李四,13900139000,女士\n王五,,先生\n"

func numbered(rows int) string {
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "https://example.com/%d\n", i)
	}
	return text.String()
}

func TestASheetWithoutURLsWaitsForATemplateAndThenShowsItsLinks(t *testing.T) {
	f := newFixture(t)
	job := f.upload(phones, Incomplete)
	guessed := []shorten.Use{shorten.UseIgnore, shorten.UseIgnore, shorten.UseTitle}
	if job.Err != nil || len(job.Preview.Rows) != 3 || !slices.Equal(job.Options.Uses, guessed) {
		t.Fatalf("the job is %+v", job)
	}
	job.Options.Template = "https://example.com/?p=" + job.Preview.Columns[1].Place
	job.Options.Uses = []shorten.Use{shorten.UseTitle, shorten.UseIgnore, shorten.UseIgnore}
	job = f.check(job, Ready)
	first := job.Review.Samples[0]
	if job.Review.Links != 2 || job.Review.Bad != 1 || job.Remarks[0].Row != 4 {
		t.Errorf("the review is %+v, with %v", job.Review, job.Remarks)
	}
	if first.LongURL != "https://example.com/?p=13800138000" || first.Title != "张三" {
		t.Errorf("the first sample is %+v", first)
	}
}

func TestWhatCanMakeNoLinkIsNeverReady(t *testing.T) {
	f := newFixture(t)
	job := f.upload(phones, Incomplete)
	for _, c := range []struct{ template, expires, cause string }{
		{"https://example.com/{电话}", "", "no-such-column"},
		{"https://example.com/{Z}", "", "no-good-row"},
		{"ftp://example.com/{B}", "", "no-good-row"},
		{"https://example.com/{B}", "2020-01-31", "row-expiry-past"},
	} {
		job.Options.Template, job.Options.Expires = c.template, c.expires
		if failed := f.run(job, Failed); string(failed.Err.Cause()) != c.cause || failed.Preview == nil {
			t.Errorf("%v gave %s", c, failed.Err.Cause())
		}
	}
	for _, export := range []string{
		"-- dump\nINSERT INTO yourls_url VALUES ('a','https://example.com/');\n",
		`{"code":"a","longURL":"https://example.com/"}`,
	} {
		if cause := f.upload(export, Failed).Err.Cause(); cause != "export-for-sheet" {
			t.Errorf("%s gave %s", export, cause)
		}
	}
}

func TestAnImportsCheckCountsItsBadRowsAndMakesNothing(t *testing.T) {
	f := newFixture(t)
	const export = "code,url\ngood,https://example.com/\n,https://example.com/\nbad,ftp://example.com/\n"
	id, err := f.Add(admin, Upload{Kind: Import, Name: "links.csv", Content: strings.NewReader(export)})
	must(t, err)
	job := f.await(id, Ready)
	if job.Review.Links != 1 || job.Review.Bad != 2 || f.links.Created.Load() != 0 {
		t.Errorf("the review is %+v", job.Review)
	}
	if result := f.run(job, Done).Result; result.Made != 1 || result.Failures != 2 {
		t.Errorf("the run came to %+v", result)
	}
}

func TestEachColumnsPlaceFindsThatColumn(t *testing.T) {
	f := newFixture(t)
	job := f.upload("id,id,{x},,A\n10001,10002,10003,10004,10005\n20001,20002,20003,20004,20005\n", Incomplete)
	job.Options.Template = "https://example.com"
	for _, column := range job.Preview.Columns {
		job.Options.Template += "/" + column.Place
	}
	if got := f.check(job, Ready).Review.Samples[0].LongURL; got != "https://example.com/10001/10002/10003/10004/10005" {
		t.Errorf("%s gave %s", job.Options.Template, got)
	}
}

func TestARunTakesItsOwnOptionsUnlessTheySpoilMoreRows(t *testing.T) {
	f := newFixture(t)
	job := f.upload(phones, Incomplete)
	job.Options.Template = "https://exmaple.com/{标题}"
	job = f.check(job, Ready)
	job.Options.Template = "https://example.com/{手机号}"
	job = f.run(job, Ready)
	if job.Ending.Name() != "job-held-back" || job.Result != nil {
		t.Errorf("the job is %+v", job)
	}
	for _, path := range []string{"a", "b"} {
		job.Options.Template = "https://example.com/" + path + "/{手机号}"
		job = f.run(job, Done)
		want := []string{"https://example.com/" + path + "/13800138000", "https://example.com/" + path + "/13900139000"}
		if got := f.destinations(job); !slices.Equal(got, want) {
			t.Errorf("the links lead to %q, want %q", got, want)
		}
	}
}

func TestAJobAndItsResultOutliveARestartUntilTheirTime(t *testing.T) {
	f := newFixture(t)
	job := f.upload(phones, Incomplete)
	job.Options.Template = "https://example.com/{B}"
	job = f.check(job, Ready)
	f.elapsed.Add(int64(20 * time.Hour))
	before := f.run(job, Done)
	f.reopen(f.folder)
	f.elapsed.Add(int64(lifetime))
	must(t, f.Expire(t.Context()))
	after := f.await(job.ID, Done)
	if !reflect.DeepEqual(after.Remarks, before.Remarks) || !reflect.DeepEqual(after.Format, before.Format) ||
		!reflect.DeepEqual(after.Options, before.Options) || len(f.destinations(after)) != 2 {
		t.Errorf("%+v became %+v", before, after)
	}
	namesake := admin
	namesake.Name = "another"
	if len(f.List(namesake)) > 0 {
		t.Error("another user with the same id sees the job")
	}
	f.elapsed.Add(1)
	must(t, f.Expire(t.Context()))
	if left, _ := os.ReadDir(f.folder); len(left) > 0 || len(f.List(admin)) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestARunThatIsCutShortSaysHowFarItGotAndCanBeFinished(t *testing.T) {
	const rows = 2 * link.MaxBatch
	for name, c := range map[string]struct {
		cut    func(f *fixture, id string)
		ending string
	}{
		"by its user": {func(f *fixture, id string) { must(f.t, f.Stop(admin, id)) }, "job-stopped"},
		"by a stop":   {func(f *fixture, _ string) { f.reopen(f.folder) }, "job-interrupted"},
		"by a crash": {func(f *fixture, id string) {
			var crashed string
			f.eventually("stored progress", func() bool {
				crashed = f.t.TempDir()
				if os.CopyFS(crashed, os.DirFS(f.folder)) != nil {
					return false // a temporary file went meanwhile
				}
				copied, err := NewManager(crashed, f.slow, f.links, f.query, f.transfer, nil, f.accounts, f.log, f.now)
				must(f.t, err)
				job, _ := copied.Get(admin, id)
				return job.RowsDone > 0
			})
			f.reopen(crashed)
		}, "job-interrupted"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			job := f.upload(numbered(rows), Ready)
			f.slow.toHold.Store(1)
			must(t, f.Run(admin, job.ID, job.Options, Consent{}, nil))
			f.eventually("the batch that was not held up", func() bool { return f.List(admin)[0].RowsDone == rows/2 })
			if err := f.Check(admin, job.ID, job.Options); !errJobBusy.Is(err) {
				t.Errorf("a check during the run gave %v", err)
			}
			c.cut(f, job.ID)
			job = f.await(job.ID, Stopped)
			if string(job.Ending.Name()) != c.ending || job.RowsDone != rows/2 {
				t.Errorf("after %d rows, the job says %q", job.RowsDone, job.Ending)
			}
			if result := f.run(job, Done).Result; result.Made != rows/2 || result.Existing != rows/2 {
				t.Errorf("the second run came to %+v", result)
			}
		})
	}
}

func TestUploadsPastTheLimitAreRefusedAndDropNothing(t *testing.T) {
	f := newFixture(t)
	first := f.run(f.upload(numbered(1), Ready), Done)
	errs := make([]error, 2*MaxOfUser)
	var uploads sync.WaitGroup
	for i := range errs {
		uploads.Go(func() {
			_, errs[i] = f.Add(admin, Upload{Kind: Bulk, Name: "more.csv", Content: strings.NewReader(phones)})
		})
	}
	uploads.Wait()
	taken := len(slices.DeleteFunc(errs, errTooManyOwnFiles.Is))
	if taken != MaxOfUser-1 || len(f.List(admin)) != MaxOfUser || len(f.destinations(first)) != 1 {
		t.Errorf("%d were taken, and %d are listed", taken, len(f.List(admin)))
	}
}

func TestAJobCanBeUsedFromManyGoroutinesAndLeavesNothingOnceRemoved(t *testing.T) {
	f := newFixture(t)
	job := f.upload(numbered(20)+"N.A.\n", Ready)
	var users sync.WaitGroup
	for _, use := range []func() error{
		func() error { return f.Run(admin, job.ID, job.Options, Consent{}, nil) },
		func() error { return f.Check(admin, job.ID, job.Options) },
		func() error { return f.Stop(admin, job.ID) },
		func() error { return f.Expire(t.Context()) },
	} {
		users.Go(func() {
			for range 10 {
				if err := use(); err != nil && !errJobBusy.Is(err) {
					t.Error(err)
				}
				seen, err := f.Await(t.Context(), admin, job.ID)
				if err != nil || seen.State == Failed || len(seen.Remarks) > 1 {
					t.Errorf("the job is %+v: %v", seen, err)
				}
			}
		})
	}
	users.Wait()
	job = f.run(f.check(job, Ready), Done)
	if made := f.links.Created.Load(); made > 20 || len(f.destinations(job)) != 20 {
		t.Errorf("%d links were made for 20 rows", made)
	}
	must(t, f.Run(admin, job.ID, job.Options, Consent{}, nil))
	users.Go(f.Close)
	must(t, f.Remove(admin, job.ID))
	users.Wait()
	if left, _ := os.ReadDir(f.folder); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
