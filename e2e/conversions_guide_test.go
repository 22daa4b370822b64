package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"duan/internal/testlab/testenv"
)

var codeBlock = regexp.MustCompile("(?s)```(csv|sh)\n(.*?)```")

func TestTheGuideToRevenueWorksAsItIsWritten(t *testing.T) {
	t.Parallel()
	for _, guide := range []struct{ page, campaign, column, want string }{
		{"first-revenue.md", "spring", "tier", "60.00 USD"}, {"first-revenue.zh-CN.md", "春季促销", "省份", "60.00 CNY"},
	} {
		s := startServer(t)
		customers := s.shell.file("customers.csv", "id,"+guide.column+"\n1001,gold\n1002,silver\n")
		s.shell.run(exitDone, "bulk", customers, "--campaign", guide.campaign, "--channels", "sms,email", "--keep", guide.column,
			"--template", example("{id}"))
		adas := s.list("externalID=1001&channel=sms")[0]
		must(t, s.main.follows(adas))
		s.awaitTotal(adas.Code, total{Clicks: 1})

		text, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", guide.page))
		must(t, err)
		here := strings.NewReplacer("2027-03-02", time.Now().Format(time.RFC3339), "http://localhost:8080", s.main.address)
		script := `duan() { "$0" "$@"; }` + "\n"
		for _, block := range codeBlock.FindAllStringSubmatch(here.Replace(string(text)), -1) {
			if block[1] == "csv" {
				s.shell.file("orders.csv", block[2])
			} else {
				script += block[2]
			}
		}
		duan := s.shell.command(t.Context())
		shell := exec.CommandContext(t.Context(), "/bin/sh", "-ec", script, duan.Path)
		shell.Env, shell.Dir = append(duan.Env, "PATH="+os.Getenv("PATH")), filepath.Dir(customers)
		printed, err := shell.CombinedOutput()
		if err != nil || strings.Count(string(printed), guide.want) != 3 {
			t.Errorf("%s should show %s for the campaign, a channel and a group (%v):\n%s", guide.page, guide.want, err, printed)
		}
	}
}
