package importer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"duan/internal/files/filestest"
	"duan/internal/lib/fault"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type job struct{ filestest.Trial }

func load(t testing.TB, text string, ignore ...string) *job {
	t.Helper()
	j := new(job)
	source, err := Open(t.Context(), j, filestest.FileOf("links", text), Options{Ignore: ignore}, filestest.Today)
	if err != nil {
		j.Said.WriteString(err.Error())
		return j
	}
	defer source.Close()
	j.Notes = strings.Join(fault.InEnglish(source.Notes), "\n")
	_, err = source.Run(t.Context(), j.Watcher())
	must(t, err)
	return j
}

func testdata(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return string(text)
}
