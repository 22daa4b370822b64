package jobs

import (
	"io"
	"strings"
	"testing"

	"duan/internal/files/results"
	"duan/internal/service/accounts"
)

func TestTheClicksOfAFinishedJobAreOneFurtherJob(t *testing.T) {
	f := newFixture(t)
	made := f.run(f.upload("url\nhttps://example.com/a\n", Ready), Done)
	for range 2 {
		id, err := f.CountResult(admin, made.ID)
		must(t, err)
		if got := f.await(id, Done).Result.Clicks; got != (results.Summary{Rows: 1, Unclicked: 1}) {
			t.Errorf("the rows are %+v", got)
		}
	}
	if jobs := f.List(admin); len(jobs) != 2 {
		t.Errorf("there are %d jobs, want 2", len(jobs))
	}
}

func TestAnotherUsersLinksHaveNoClicksToShow(t *testing.T) {
	f := newFixture(t)
	sheet, _, err := f.Result(admin, f.run(f.upload("url\nhttps://example.com/a\n", Ready), Done).ID)
	must(t, err)
	defer sheet.Close()
	text, err := io.ReadAll(sheet)
	must(t, err)
	shortURL := strings.TrimSpace(string(text[strings.LastIndexByte(string(text), ',')+1:]))
	member := accounts.Actor{ID: 77, Name: "mei", Role: accounts.Member, Scope: accounts.Read}
	for actor, want := range map[*accounts.Actor]bool{&admin: true, &member: false} {
		answers, err := f.query.LookupClicks(t.Context(), *actor, []string{"nonsense", shortURL})
		must(t, err)
		if answers[0].Found || answers[1].Found != want {
			t.Errorf("%s is told %+v", actor.Name, answers)
		}
	}
}

func TestAFileThatOneFormSendsTwiceMakesOneJob(t *testing.T) {
	f := newFixture(t)
	send := func(token, content string) string {
		id, err := f.Add(admin, Upload{Kind: Bulk, Name: "a.csv", Content: strings.NewReader(content), Token: token})
		must(t, err)
		return id
	}
	first := send("form", "https://example.com/a")
	if send("form", "https://example.com/a") != first || len(f.List(admin)) != 1 {
		t.Error("the repeat made a job")
	}
	if send("form", "https://example.com/b") == first || send("later form", "https://example.com/a") == first {
		t.Error("another file or form was taken for a repeat")
	}
}
