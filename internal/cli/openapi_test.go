package cli

import (
	"bytes"
	"os"
	"testing"

	"duan/internal/web/api"
)

// This is here, and not beside the API, since the file lists the causes of every package.
func TestCommittedDocumentMatchesTheHandlers(t *testing.T) {
	const file = "../../docs/openapi.json"
	want, err := api.Document()
	if err == nil && *update {
		err = os.WriteFile(file, want, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(file); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("docs/openapi.json is out of date (%v); run: go test ./internal/cli -update", err)
	}
}
