package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestARunOfTheReleasedVersionGivesTheSameLinksWhenRepeated(t *testing.T) {
	t.Parallel()
	// Each run has destinations of its own, in which @ stands for its number.
	const sheet = "id,url\n1,https://example.com/@/a\n2,https://example.com/@/b\n2,https://example.com/@/b\n"
	runs := [][]string{
		nil,
		{"--distinct"},
		{"--template", "https://example.com/@?id={id}", "--tags", "a,b", "--channels", "sms,email"},
		{"--expires", "7d"},
	}
	s := newServer(t, "--base-url", "https://s.example")
	run := func(number int) outcome {
		own := strings.NewReplacer("@", fmt.Sprint(number))
		args := []string{"bulk", s.shell.file("in.csv", own.Replace(sheet)), "-o", "-"}
		for _, flag := range runs[number] {
			args = append(args, own.Replace(flag))
		}
		return s.shell.run(exitDone, args...)
	}
	s.shell.program = formatOneBinary(t)
	s.start()
	var before []string
	for number := range runs {
		before = append(before, run(number).stdout)
	}
	s.stop()
	s.shell.program = ""
	s.start()

	for number, flags := range runs {
		if again := run(number); again.stdout != before[number] {
			t.Errorf("with %q the result was\n%sand is\n%s", flags, before[number], again.stdout)
		}
	}
}

func TestANewCampaignGetsNewLinksAndARepeatKeepsThem(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	run := func(text string, flags ...string) outcome {
		return s.shell.run(exitDone, append([]string{"bulk", s.shell.file("in.csv", text), "-o", "-"}, flags...)...)
	}
	const sheet = "id,url\n1,https://example.com/\n2,https://example.com/\n"
	plain := run(sheet)
	if named := run(sheet, "--campaign", "first"); named.stdout == plain.stdout || len(s.list("campaign=first")) != 1 {
		t.Errorf("under a campaign,\n%sbecame\n%s", plain.stdout, named.stdout)
	}

	flags := []string{"--id-column", "id", "--distinct", "--campaign"}
	spring := run(sheet, append(flags, "spring")...).lines()
	if own := s.list("campaign=spring&externalID=2"); len(own) != 1 || !strings.HasSuffix(spring[2], own[0].ShortURL) {
		t.Errorf("the links with the id 2 are %v, in %q", codes(own), spring)
	}
	sorted := []string{spring[0], spring[2], spring[1]}
	if again := run(strings.Join(sorted, "\n"), append(flags, "spring")...).lines(); !slices.Equal(again, sorted) {
		t.Errorf("%q became %q", sorted, again)
	}
	summer := run(strings.Join(sorted, "\n"), append(flags, "summer")...)
	wantText(t, "the notes", summer.stderr, `links of the campaign "spring"`, "2 new links")
	wantNoText(t, "the notes", summer.stderr, "now gets")
}

func TestASheetGoesFromFilesToItsCampaignAndGetsItsResults(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := signedInTab(t, s)
	b.open("/-/files")
	b.upload("bulk", s.shell.file("people.csv", "id,name\n1001,Ada\n1002,Bo\n"))
	b.await(".sheet", "Ada")
	b.fill("use-0", "externalID")
	b.fill("campaign", "spring/1")
	b.fill("channels", "sms")
	b.fill("template", example("?from="))
	b.click(`[name=insert][value="{channel}"]`)
	b.follow("#check")
	b.await(".samples", example("?from=sms"))
	b.follow("[value=run]")
	b.await("#campaign-page", "Open the campaign")
	job := b.eval("location.pathname")
	ada := s.list("externalID=1001")[0]
	s.main.get(ada.Code, http.StatusFound)
	s.awaitTotal(ada.Code, total{Clicks: 1})
	b.follow("#campaign-page")
	b.await("#rate", "50")

	b.open(job)
	b.follow("[value=count]")
	b.await("#clicked", "1")
	b.fill("only", "unclicked")
	b.follow("[value=count]")
	b.await("#result", "did not click")
	result := b.download("#result", "people-unclicked.csv")
	wantText(t, "those who did not click", result, "id,name,short_url,clicks,first_click,last_click", "1002,Bo,")
	wantNoText(t, "those who did not click", result, "Ada")
}
