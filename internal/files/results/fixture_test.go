package results

import (
	"testing"

	"duan/internal/files/filestest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type job struct{ filestest.Trial }
