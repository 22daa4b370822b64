package e2e

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"testing"
)

// formatOneBackup makes a backup of the frozen store as format 1's `duan backup` does.
func formatOneBackup(t *testing.T) string {
	archive, err := zip.OpenReader(frozenPath(1))
	must(t, err)
	defer archive.Close()
	folder, backup := t.TempDir(), filepath.Join(t.TempDir(), "backup.db")
	must(t, os.CopyFS(folder, archive))
	db, err := sql.Open("sqlite", filepath.Join(folder, "duan.db"))
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), "VACUUM INTO ?", backup)
	must(t, err)
	return backup
}

func TestABackupOfFormatOneIsKnownAsOneAndLeftAsItIs(t *testing.T) {
	t.Parallel()
	backup, book := formatOneBackup(t), newCodeBook(t)
	original := fileBytes(t, backup)
	for _, restore := range []func(*server, string){(*server).copyIntoPlace, (*server).restoreByCommand} {
		for range 2 {
			// The folder looks like one of format 1, which remembers nothing of its counter.
			s := startServer(t)
			s.stop()
			must(t, os.Remove(filepath.Join(s.data, "store.json")))
			restore(s, backup)
			s.start()
			book.fill(s)
			s.stop()
		}
	}
	if !bytes.Equal(fileBytes(t, backup), original) {
		t.Error("the backup has changed")
	}
}
