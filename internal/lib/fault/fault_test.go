package fault

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyTheStoresErrorsAreBlamedOnTheStore(t *testing.T) {
	_, ofFile := os.Open(filepath.Join(t.TempDir(), "missing"))
	_, ofJSON := json.Marshal(math.NaN())
	for want, err := range map[Name]error{"file-failed": ofFile, "internal": ofJSON, "store-unavailable": context.DeadlineExceeded} {
		if got := Explain(fmt.Errorf("working: %w", err)).Cause(); got != want {
			t.Errorf("%v is explained as %s, want %s", err, got, want)
		}
	}
}
