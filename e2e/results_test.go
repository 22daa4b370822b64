package e2e

import (
	"encoding/csv"
	"net/http"
	"path"
	"strings"
	"testing"
)

func TestASecondSendLeavesOutThoseWhoClickedOrWereErased(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	customers := s.shell.file("customers.csv", "id,name\n1,Ada\n2,Bo\n3,Cy\n")
	sent := s.shell.run(exitDone, "bulk", customers, "--campaign", "spring", "--id-column", "id",
		"--template", example("offer")+"?c={id}", "-o", "-").stdout
	rows, err := csv.NewReader(strings.NewReader(sent)).ReadAll()
	must(t, err)
	const shortURLColumn = 2
	adasLink := rows[1][shortURLColumn]
	s.main.get(path.Base(adasLink), http.StatusFound)
	s.awaitTotal(path.Base(adasLink), total{Clicks: 1})
	s.shell.run(exitDone, "erase", "--external-id", "2")

	sheet := s.shell.file("sent.csv", sent)
	wantText(t, "the results", s.shell.run(exitDone, "results", sheet, "-o", "-").stdout, adasLink+",1,")
	unclicked := s.shell.run(exitDone, "results", sheet, "--only", "unclicked", "-o", "-")
	wantText(t, "the second send", unclicked.stdout, ",Cy,")
	wantNoText(t, "the second send", unclicked.stdout, ",Ada,", ",Bo,")
	wantText(t, "the notes", unclicked.stderr, "deleted or erased")

	refused := s.shell.run(exitUsage, "results", sheet, "--only", "clicked", "-o", sheet)
	wantText(t, "the error", refused.stderr, "would lose its other rows")
	wantText(t, "the share", s.shell.run(exitDone, "share", "add", adasLink).stdout, "/-/shared/")
}
