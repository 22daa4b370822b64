package shorten

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"duan/internal/files/filestest"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type job struct{ filestest.Trial }

// bulk puts the refusal of a whole file among what was said.
func bulk(t testing.TB, file sheet.File, o Options) *job {
	t.Helper()
	j := new(job)
	plan, err := NewPlan(t.Context(), j, file, o, filestest.Today)
	if err != nil {
		j.Said.WriteString(err.Error())
		return j
	}
	defer plan.Close()
	j.Said.WriteString(strings.Join(fault.InEnglish(plan.Notes), "\n"))
	_, err = plan.Run(t.Context(), &j.Out, j.Watcher())
	must(t, err)
	return j
}

func testdata(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return string(text)
}
