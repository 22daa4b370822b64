package api

import (
	"bytes"
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/openapi.json from the handlers")

func TestCommittedDocumentMatchesTheHandlers(t *testing.T) {
	const file = "../../../docs/openapi.json"
	want, err := Document()
	if err == nil && *update {
		err = os.WriteFile(file, want, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(file); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("docs/openapi.json is out of date (%v); run: go test ./internal/web/api -update", err)
	}
}
