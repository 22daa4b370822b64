package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
)

// staff is the team sales: two editors and a viewer.
type staff struct {
	mei, ed, vi client
	teamID      string
}

func (c client) addStaff() staff {
	c.t.Helper()
	team := staff{c.addUser("mei", "member"), c.addUser("ed", "member"), c.addUser("vi", "member"), c.addTeam("sales")}
	c.setMember("sales", "mei", "editor")
	c.setMember("sales", "ed", "editor")
	c.setMember("sales", "vi", "viewer")
	return team
}

func (c client) wantListed(query string, want ...link) {
	c.t.Helper()
	if got := codes(c.list(query)); !slices.Equal(got, codes(want)) {
		c.t.Errorf("the list by %q has %q, want %q", query, got, codes(want))
	}
}

func (c client) wantClicks(query string, want int64) {
	c.t.Helper()
	if got := fetch[total](c, "/stats?"+query).Clicks; got != want {
		c.t.Errorf("the statistics by %q have %d clicks, want %d", query, got, want)
	}
}

func wantHeld(t testing.TB, l link, owner, team, maker string) {
	t.Helper()
	if l.Owner != owner || l.Team != team || l.Maker != maker {
		t.Errorf("%s has the owner %q, the team %q and the maker %q; want %q, %q and %q", l.Code, l.Owner, l.Team, l.Maker, owner, team, maker)
	}
}

func TestATeamOwnsWhatItsEditorsMake(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	team := s.addStaff()
	request := newLink{LongURL: example("offer"), Campaign: "spring", Channel: "sms", Tags: []string{"deal"}}
	own := team.mei.create(request)
	request.Team = "sales"
	shared := team.mei.create(request)
	wantHeld(t, own, "mei", "", "")
	wantHeld(t, shared, "sales", "sales", "mei")
	team.ed.wantReused(request, shared)

	s.wantRedirect(shared.Code, shared.LongURL)
	team.vi.awaitTotal(shared.Code, total{Clicks: 2})
	for _, filter := range []string{"", "&tag=deal", "&channel=sms", "&campaign=spring"} {
		team.vi.wantListed("team=sales"+filter, shared)
		team.vi.wantClicks("team=sales"+filter, 2)
		team.mei.wantListed(filter, own)
		team.mei.wantClicks(filter, 0)
	}
	wantText(t, "the team's tags", team.vi.answer("/tags?team=sales"), "deal")
	wantNoText(t, "the viewer's own tags", team.vi.answer("/tags"), "deal")
	wantText(t, "the team's campaign", team.vi.answer("/campaigns/spring?team=sales"), `"links":1,"clickedLinks":1`)

	team.ed.edit(shared.Code, change{Title: new("Spring")})
	s.mustCall(http.MethodDelete, "/teams/sales/members/mei", "")
	team.mei.wantCallRefused(http.MethodGet, linkPath(shared.Code), "", http.StatusNotFound, "not-found")
	wantHeld(t, team.ed.get(shared.Code), "sales", "sales", "mei")
	wantText(t, "the audit log", s.answer("/audit"), "team.add", "member.set", "member.remove", "link.edit")
}

func TestABanFollowsTheMakerOfATeamsLink(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	team := s.addStaff()
	hers := team.mei.create(newLink{LongURL: example("hers"), Team: "sales"})
	his := team.ed.create(newLink{LongURL: example("his"), Team: "sales"})
	s.addBan(ban{User: "mei"})
	s.wantStatus(hers.Code, http.StatusGone)
	s.wantRedirect(his.Code, his.LongURL)
	team.mei.wantRefused(newLink{LongURL: example("more"), Team: "sales"}, http.StatusForbidden, "banned")

	// The others are not handed the banned link.
	again := team.ed.create(newLink{LongURL: hers.LongURL, Team: "sales"})
	s.wantRedirect(again.Code, hers.LongURL)

	s.mustCall(http.MethodDelete, "/users/mei?giveTo=ed", "")
	s.wantStatus(hers.Code, http.StatusGone)
}

func TestOnlyItsTeamMakesLinksOnATeamsDomain(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	team := s.addStaff()
	s.shell.run(exitDone, "domain", "add", "sales.example", "--team", "sales")
	const own, shared = `{"longURL":"https://example.com/","domain":"sales.example"}`,
		`{"longURL":"https://example.com/","domain":"sales.example","team":"sales"}`
	team.mei.wantCallRefused(http.MethodPost, "/links", own, http.StatusForbidden, "forbidden")
	team.mei.mustCall(http.MethodPost, "/links", shared)
	s.mustCall(http.MethodPost, "/links", own)
	mei := s.signInByKey("mei")
	wantNoText(t, "her own form", mei.get("", http.StatusOK).body, `value="sales.example"`)
	wantText(t, "the team's form", mei.in(team.teamID).get("", http.StatusOK).body, `value="sales.example"`)

	s.shell.run(exitDone, "domain", "edit", "sales.example", "--team", "")
	team.mei.mustCall(http.MethodPost, "/links", own)
}

func TestAPublicPageStaysEndedWhenItsMakerJoinsAgain(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	page := "shared/" + someSharedPage(place{server: s, mei: s.addStaff().mei, team: "sales"}, "spring")
	anyone := viewer{port: s.main}
	s.setMember("sales", "mei", "viewer")
	anyone.get(page, http.StatusOK)
	s.mustCall(http.MethodDelete, "/teams/sales/members/mei", "")
	s.setMember("sales", "mei", "editor")
	anyone.get(page, http.StatusNotFound)
}

func TestAnImportGivesNoUsersLinksToATeamOfTheSameName(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.addTeam("ops")
	answer := s.mustCall(http.MethodPost, "/import", `{"links":[{"code":"old","longURL":"https://example.com/","owner":"ops"}]}`)
	wantText(t, "the answer", answer.body, "a user in the file, and a team here")
	s.wantListed("team=ops")
}

func TestAnExportCarriesTeamsAndMakersInBothForms(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	shared := s.addStaff().mei.create(newLink{LongURL: example("offer"), Team: "sales"})
	for _, name := range []string{"links.jsonl", "links.csv"} {
		file := s.shell.file(name, "")
		s.shell.run(exitDone, "export", "-o", file)
		other := startServer(t)
		other.shell.run(exitDone, "import", file)
		wantHeld(t, other.get(shared.Code), "sales", "sales", "mei")
		wantText(t, "the teams", other.shell.run(exitDone, "team", "list").stdout, "sales")
	}
}

func TestTeamsAreRunFromTheCommands(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	mei := s.shell.with("DUAN_KEY=" + s.addUser("mei", "member").key)
	s.shell.run(exitDone, "team", "add", "市场部")
	wantText(t, "the refusal", s.shell.run(exitFailed, "team", "add", "MEI").stderr, "is taken")
	wantText(t, "the refusal", s.shell.run(exitFailed, "user", "add", "市场部").stderr, "is taken")
	sheet := s.shell.file("in.csv", "url\n"+example("a")+"\n"+example("b")+"\n")
	wantText(t, "the refusal", mei.run(exitFailed, "bulk", sheet, "--team", "市场部").stderr, "not in a team")

	s.shell.run(exitDone, "team", "member", "add", "市场部", "mei")
	wantText(t, "her teams", mei.run(exitDone, "team", "list").stdout, "市场部", "mei (editor)")
	mei.run(exitDone, "bulk", sheet, "--team", "市场部", "--campaign", "spring")
	teamKey := s.shell.with("DUAN_KEY=" + mei.run(exitDone, "key", "add", "--team", "市场部").lines()[0])
	teamKey.run(exitDone, "shorten", example("c"))
	wantText(t, "the team's links", mei.run(exitDone, "list", "--team", "市场部").stdout, example("a"), example("b"), example("c"))
	wantNoText(t, "her own links", mei.run(exitDone, "list").stdout, "example.com")
	mei.run(exitDone, "disable", "--team", "市场部", "--campaign", "spring")
	if disabled := s.list("status=disabled"); len(disabled) != 2 {
		t.Errorf("the disabled links are %q", codes(disabled))
	}

	s.shell.run(exitDone, "team", "member", "remove", "市场部", "mei")
	wantText(t, "the refusal", teamKey.run(exitFailed, "list").stderr, "not in a team")
	s.shell.run(exitDone, "team", "remove", "市场部", "--give-to", "mei")
	wantText(t, "her own links", mei.run(exitDone, "list").stdout, example("a"), example("c"))
}

func TestARoleChangesAtOnceButTheLastAdminKeepsTheirs(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	mei := s.addUser("mei", "member")
	wantText(t, "the refusal", s.shell.run(exitFailed, "user", "edit", "admin", "--role", "member").stderr, "last admin")
	s.shell.run(exitDone, "user", "edit", "mei", "--role", "admin")
	mei.mustCall(http.MethodPatch, "/users/admin", `{"role":"member"}`)
	s.wantCallRefused(http.MethodGet, "/users", "", http.StatusForbidden, "forbidden")
	mei.wantCallRefused(http.MethodPatch, "/users/mei", `{"role":"member"}`, http.StatusConflict, "conflict")
}

func TestUsersComeInPagesOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for i := range 60 {
		post[newUser](s.client, "/users", newUser{Name: fmt.Sprint("user", i)})
	}
	type userPage struct {
		Users []newUser
		Next  string
	}
	all := fetch[userPage](s.client, "/users")
	first := fetch[userPage](s.client, "/users?limit=40")
	rest := fetch[userPage](s.client, "/users?limit=40&cursor="+first.Next)
	if len(all.Users) != 61 || all.Next+rest.Next != "" || !slices.Equal(append(first.Users, rest.Users...), all.Users) {
		t.Errorf("all are %v, and the pages %v and %v", all, first, rest)
	}
	if found := fetch[userPage](s.client, "/users?q=USER5").Users; len(found) != 11 {
		t.Errorf("the search finds %v", found)
	}
}

func leavingATeamHoldsOnBothNodes(t *testing.T, p nodePair) {
	here, there := p[0], p[1]
	post[newUser](here.api, "/users", newUser{Name: "leaver"})
	teamID := here.api.addTeam("night shift")
	there.api.setMember("night shift", "leaver", "editor")
	shared := here.api.create(newLink{LongURL: example("rota"), Team: "night shift"})
	// Keys that the other node has made work there at once.
	key := there.api.withKey(there.api.addKey("leaver", "full").Key)
	teamKey := there.api.withKey(post[apiKey](there.api, "/keys", apiKey{User: "leaver", Team: "night shift"}).Key)
	browser := there.api.signInAt(there.visits, "leaver").in(teamID)
	key.get(shared.Code)
	teamKey.get(shared.Code)
	wantText(t, "the team's list", browser.get("links", http.StatusOK).body, shared.Code)

	here.api.mustCall(http.MethodDelete, "/teams/"+teamID+"/members/leaver", "")
	wantSoon(t, "a removal from a team", func() error {
		if _, err := key.call(http.MethodGet, linkPath(shared.Code), ""); !isProblem(err, http.StatusNotFound, "not-found") {
			return fmt.Errorf("the leaver gets %w", err)
		}
		return nil
	})
	teamKey.wantCallRefused(http.MethodGet, "/links", "", http.StatusForbidden, "forbidden")
	wantNoText(t, "the leaver's list", browser.get("links", http.StatusOK).body, shared.Code)
}

func oneNameGoesToOneUserOrTeam(t *testing.T, p nodePair) {
	for round := range 5 {
		winners := make(chan string, 4)
		together(t, cap(winners), func(i int) error {
			collection := []string{"/users", "/teams"}[i/2]
			_, err := p[i%2].api.call(http.MethodPost, collection, fmt.Sprintf(`{"name":"wanted%d"}`, round))
			if err == nil {
				winners <- collection
			} else if isProblem(err, http.StatusConflict, "conflict") {
				return nil
			}
			return err
		})
		if len(winners) != 1 {
			t.Fatalf("%d requests won the name", len(winners))
		}
	}
}

func TestATeamIsSetUpAndWorkedInFromTheDashboard(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.addUser("mei", "member").create(aliased("personal"))
	b := signedInTab(t, s)
	b.open("/-/admin/teams")
	b.fill("name", "市场部")
	b.enter(http.StatusOK)
	b.fill("user", "mei")
	b.follow("main [value=add]")
	wantText(t, "the members", b.text("tbody"), "mei", "Editor")

	b.open("/-/welcome?token=" + s.loginToken("mei"))
	b.follow("main .primary")
	b.open("/-/")
	switchTo := func(choice string) {
		b.click(".switch summary")
		b.follow(".switch button:" + choice)
	}
	switchTo("last-of-type")
	b.fill("longURL", example("shared"))
	b.enter(http.StatusOK)
	wantHeld(t, s.list("team=" + escape("市场部"))[0], "市场部", "市场部", "mei")
	b.open("/-/links")
	wantText(t, "the team's list", b.text("#rows"), "shared")
	wantNoText(t, "the team's list", b.text("#rows"), "personal")

	s.setMember("市场部", "mei", "viewer")
	b.open("/-/")
	wantText(t, "a viewer's first page", b.text("main"), "You are a viewer")
	b.open("/-/links")
	switchTo("first-of-type")
	wantText(t, "her own list", b.text("#rows"), "personal")
	wantNoText(t, "her own list", b.text("#rows"), "shared")
}
