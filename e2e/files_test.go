package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestASheetRunAgainNeverReplacesALink(t *testing.T) {
	t.Parallel()
	for _, reuse := range []string{"always", "never"} {
		s := startServer(t, "--reuse", reuse)
		in := s.shell.file("in.csv", numberedSheet(3))
		sent := csvRows(t, s.shell.run(exitDone, "bulk", in, "-o", "-").stdout)
		tagged, disabled := sent[1][1], sent[2][1]
		s.edit(codeIn(tagged), change{Tags: &[]string{"sent"}})
		s.edit(codeIn(disabled), change{Disabled: new(true)})

		printed := s.shell.run(exitFailed, "bulk", in, "-o", "-")
		wantText(t, "the report", printed.stderr, "row 3: this row has the link "+disabled, "now disabled")
		again := csvRows(t, printed.stdout)
		if again[1][1] != tagged || again[2][1] != "" || again[3][1] != sent[3][1] || len(s.list("")) != 3 {
			t.Errorf("under --reuse %s, %q became %q", reuse, sent, again)
		}
		s.shell.run(exitDone, "bulk", in, "--campaign", "second")
	}
}

func TestAMendedResultKeepsItsLinksThoughRowsHaveMoved(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	run := func(status int, text string, flags ...string) []string {
		args := append([]string{"bulk", s.shell.file("in.csv", text), "-o", "-", "--distinct"}, flags...)
		return s.shell.run(status, args...).lines()
	}
	const page, other = "https://example.com/sale", "https://example.com/other"
	first := run(exitFailed, "name,url\nAda,N.A.\nBo,"+page+"\nCy,"+page+"\n")
	header, ada, bo, cy := first[0], strings.Replace(first[1], "N.A.", page, 1), first[2], first[3]
	copied := strings.Replace(bo, "Bo", "Di", 1)

	second := run(exitDone, strings.Join([]string{header, cy, bo, ada, copied}, "\n"))
	if !slices.Equal(second[:3], []string{"name,url,short_url,error", cy, bo}) || second[4] == copied {
		t.Errorf("%q became %q", first, second)
	}
	if !strings.HasSuffix(second[3], ",") || len(s.list("")) != 4 {
		t.Errorf("the mended row is %q, among the links %v", second[3], codes(s.list("")))
	}

	// Links to another page are added beside the first ones.
	third := run(exitDone, header+"\n"+bo, "--template", other)
	wantText(t, "the output", strings.Join(third, "\n"), "short_url,error,short_url_2\n"+bo+",http")
}

func TestAnImportKeepsDomainsApartAndChainsWorking(t *testing.T) {
	t.Parallel()
	from, to := startRestorable(t), startServer(t, "--base-url", "https://s.example")
	from.create(aliased("sale"))
	from.createLimited(limitedLink{newLink: newLink{LongURL: example("other"), Alias: "sale"}, Domain: "ours.example"})
	printed := to.shell.run(exitFailed, "import", to.shell.file("links.jsonl", from.exported()))
	wantText(t, "the report", printed.stderr, `row 1 (sale): it is on "ours.example"`)
	to.wantRedirect("sale", example("sale"))

	answer := to.mustCall(http.MethodPost, "/import",
		`{"links":[{"code":"x","domain":"ours.example","shortURL":"https://ours.example/x","longURL":"https://example.com/"}]}`)
	wantText(t, "the API's answer", answer.body, "not one of this service's domains")
	to.wantStatus("x", http.StatusNotFound)

	chain := "code,url,max_visits,visits\nflyer,https://s.example/end,,\nend," + example("end") + ",,\nspent," + example(1) + ",2,2\n"
	to.shell.run(exitDone, "import", to.shell.file("chain.csv", chain))
	to.wantRedirect("flyer", example("end"))
	to.wantStatus("spent", http.StatusGone)
}

func TestAnAdblockListBansOnlyWholeHostsAndCountsEachOnce(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	list := "[Adblock Plus 2.0]\n! Title\n||scam.example^\nSCAM.example\nnews.example##.sponsored\n"
	printed := s.shell.run(exitFailed, "ban", "add", "--file", s.shell.file("list.txt", list))
	wantText(t, "the output", printed.stdout+printed.stderr, "Banned 1 host.", "line 5: ", "1 host could not")
	s.wantRefused(newLink{LongURL: "https://scam.example/"}, http.StatusForbidden, "banned")
	s.create(newLink{LongURL: "https://news.example/"})
}

// uploadSheet returns the path of the new job's page.
func (v viewer) uploadSheet(content string) string {
	v.port.t.Helper()
	return strings.TrimPrefix(v.upload("bulk", content, http.StatusSeeOther).header.Get("Location"), "/-/")
}

func (v viewer) awaitPage(path, text string) {
	v.port.t.Helper()
	eventually(v.port.t, func() error {
		if !strings.Contains(v.get(path, http.StatusOK).body, text) {
			return fmt.Errorf("%s does not say %q", path, text)
		}
		return nil
	})
}

func TestJobsThatWaitForARateSaySoAndHoldUpNobody(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--create-rate", "1/h")
	var member viewer
	for _, name := range []string{"mei", "li", "bo"} {
		s.addUser(name, "member")
		member = s.signIn(name)
		job := member.uploadSheet(numberedSheet(2000))
		member.awaitPage(job, "Rows found")
		member.post(job, "do=run", http.StatusSeeOther)
		member.awaitPage(job, "Waiting for the limit of 1/h")
	}
	member.awaitPage(member.uploadSheet(numberedSheet(1)), "Rows found: 1")
	admin := s.signIn("admin")
	job := admin.uploadSheet("Anna,London\nBob,Paris")
	admin.awaitPage(job, "Say where the links go")
	admin.post(job, "do=read&template=example.com/{B}&header=no", http.StatusSeeOther)
	admin.awaitPage(job, "Rows found: 2")
	admin.post(job, "do=run", http.StatusSeeOther)
	admin.awaitPage(job, "Download the result")
}
