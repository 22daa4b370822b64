package e2e

import "testing"

func TestABackupScheduleTakesDaysAndNeedsAFolder(t *testing.T) {
	t.Parallel()
	startServer(t, "--backup-dir", t.TempDir(), "--backup-every", "7d")
	wantText(t, "the refusal", newServer(t, "--backup-every", "7d").refusedStart(), "need --backup-dir")
}
