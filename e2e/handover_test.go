package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestALeaversLinksAndStatisticsPassToTheHeir(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	team := s.addStaff()
	var newestFirst []link
	for i := range 7 {
		maker := []client{team.mei, team.ed}[i%2]
		made := maker.create(newLink{LongURL: example(i), Campaign: "spring", Channel: "sms", Tags: []string{"deal"}})
		s.main.get(made.Code, http.StatusFound)
		newestFirst = slices.Insert(newestFirst, 0, made)
	}
	for _, l := range newestFirst {
		s.awaitTotal(l.Code, total{Clicks: 1})
	}
	wantAll := func(heir client, whose string) {
		t.Helper()
		for _, filter := range []string{"", "&tag=deal", "&channel=sms", "&campaign=spring"} {
			heir.wantListed(whose+filter+"&limit=2", newestFirst...)
			heir.wantClicks(whose+filter, 7)
		}
		if listed := heir.answer("/campaigns?" + whose); strings.Count(listed, `"spring"`) != 1 {
			t.Errorf("the campaigns are %s", listed)
		}
		wantText(t, "the campaign", heir.answer("/campaigns/spring?"+whose), `"links":7,"clickedLinks":7`)
		wantText(t, "the ranking", heir.answer("/stats/top?"+whose), codes(newestFirst)...)
	}

	wantText(t, "the refusal", s.shell.run(exitFailed, "user", "remove", "mei", "--give-to", "nobody").stderr, `"nobody"`)
	team.mei.get(newestFirst[0].Code)
	s.shell.run(exitDone, "user", "remove", "mei", "--give-to", "ed")
	wantAll(team.ed, "")
	wantHeld(t, team.ed.edit(newestFirst[0].Code, change{Title: new("Mine now")}), "ed", "", "mei")

	// The links of someone who was removed earlier can still be handed over.
	s.shell.run(exitDone, "user", "remove", "ed")
	s.shell.run(exitDone, "user", "remove", "ed", "--give-to", "sales")
	s.restart()
	wantAll(s.withKey(team.vi.key), "team=sales")
	wantHeld(t, s.get(newestFirst[0].Code), "sales", "sales", "mei")
	s.addUser("mei", "member").wantListed("")
}

func TestABanOnAnHeirStopsWhatTheyHaveInherited(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	left := s.addStaff().mei.create(aliased("left"))
	s.addBan(ban{User: "ed"})
	s.wantRedirect(left.Code, left.LongURL)
	s.mustCall(http.MethodDelete, "/users/mei?giveTo=ed", "")
	s.wantStatus(left.Code, http.StatusGone)
}

func TestALateHandoverAsksWhoIsMeantIfTheNameWasReused(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	left := s.addStaff().mei.create(aliased("left"))
	s.shell.run(exitDone, "user", "remove", "mei")
	namesake := s.addUser("mei", "member")
	refusal := s.shell.run(exitFailed, "user", "remove", "mei", "--give-to", "sales").stderr
	wantText(t, "the refusal", refusal, "or 3 for the one who was removed earlier")
	s.shell.run(exitDone, "user", "remove", "3", "--give-to", "sales")
	wantHeld(t, s.get(left.Code), "sales", "sales", "mei")
	namesake.wantListed("")
}

func TestTheAdminKeyDoesNotUndoAHandover(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	left := s.create(aliased("left"))
	heir := s.addUser("mei", "admin")
	heir.mustCall(http.MethodDelete, "/users/admin?giveTo=mei", "")
	s.restartWith("--admin-key a-key-of-sixteen-characters")
	wantHeld(t, s.withKey(heir.key).get(left.Code), "mei", "", "admin")
	wantText(t, "the log", s.stderr.String(), "--admin-key does not work")
}
