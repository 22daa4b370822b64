package e2e

import (
	"html"
	"net/http"
	"regexp"
	"testing"
)

func TestANameThatIsUsedAgainLeadsToNoWrongOwner(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.addUser("sam", "member").createJSON(`{"longURL":"https://example.com/old","campaign":"spring"}`)
	s.shell.run(exitDone, "team", "add", "sales")
	s.shell.run(exitDone, "domain", "add", "sales.example", "--team=sales")
	ofTeam := s.createJSON(`{"longURL":"https://example.com/team","team":"sales"}`)
	s.mustCall(http.MethodPost, "/shares", `{"code":"`+ofTeam.Code+`"}`)
	s.shell.run(exitDone, "user", "remove", "sam")
	s.shell.run(exitDone, "team", "remove", "sales")
	s.shell.run(exitDone, "team", "add", "sales")
	s.addUser("sam", "member").createJSON(`{"longURL":"https://example.com/new","campaign":"spring"}`)
	admin := s.signIn("admin")

	listed := regexp.MustCompile(`href="/-/(campaigns/spring[^"]*)"`).FindAllStringSubmatch(admin.get("campaigns", http.StatusOK).body, -1)
	page := admin.get(html.UnescapeString(listed[1][1]), http.StatusOK).body // The newer one is first.
	wantNoText(t, "the old sam's campaign", page, "owner=sam")
	allLinks := regexp.MustCompile(`href="/-/(links\?[^"]*)">All links`).FindStringSubmatch(page)
	page = admin.get(html.UnescapeString(allLinks[1]), http.StatusOK).body
	wantText(t, "the old sam's links", page, "example.com/old")
	wantNoText(t, "the old sam's links", page, "example.com/new")

	wantText(t, "the old team's link", admin.get("link?tab=share&code="+ofTeam.Code, http.StatusOK).body, `value="unshare"`)

	const edit = "admin/domains?edit=sales.example"
	wantText(t, "the domain", s.mustCall(http.MethodGet, "/domains", "").body, "removedTeamID")
	admin.post(edit, admin.token(edit)+"&do=edit&id=sales.example&team=sales", http.StatusSeeOther)
	wantNoText(t, "the domain", s.mustCall(http.MethodGet, "/domains", "").body, "removedTeamID")
}

func TestAReportNamesTheOwnerAndABanSaysThatItReachesOthers(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	mei, sam := s.addUser("mei", "member"), s.addUser("sam", "member")
	s.shell.run(exitDone, "team", "add", "sales")
	for _, user := range []string{"mei", "sam"} {
		s.shell.run(exitDone, "team", "member", "add", "sales", user)
	}
	made := mei.createJSON(`{"longURL":"https://example.com/sale","team":"sales","editable":true}`)
	sam.edit(made.Code, change{LongURL: new(example("scam"))})
	s.main.want(s.main.form(made.Code+"+", "reason", "scam"), http.StatusOK)
	wantText(t, "the report", s.mustCall(http.MethodGet, "/reports", "").body, `"owner":"sales"`, `"authors":["mei","sam"]`)
	wantText(t, "the page", s.signIn("admin").get("admin/reports", http.StatusOK).body, `value="user mei"`, `value="user sam"`)

	ban := "/reports/" + s.reports()[0].ID + "/ban"
	s.wantCallRefused(http.MethodPost, ban, `{"by":"user"}`, http.StatusUnprocessableEntity, "invalid-field")
	wantText(t, "the ban", s.mustCall(http.MethodPost, ban, `{"by":"user","target":"sam"}`).body, "also stops any link that sam")
	s.wantStatus(made.Code, http.StatusGone)
	wantText(t, "the link", s.signIn("mei").get("link?code="+made.Code, http.StatusOK).body, "Stopped by the ban on sam")

	mei.mustCall(http.MethodPost, "/shares", `{"code":"`+mei.create(newLink{LongURL: example("own")}).Code+`"}`)
	wantText(t, "the audit log", s.mustCall(http.MethodGet, "/audit", "").body, "share.add")
}

func TestAddingAMemberAgainKeepsTheirRole(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.addUser("lin", "member")
	s.shell.run(exitDone, "team", "add", "sales")
	s.shell.run(exitDone, "team", "member", "add", "sales", "lin", "--role=viewer")
	wantText(t, "without a role", s.shell.run(exitDone, "team", "member", "add", "sales", "lin").stdout, "viewer")
	wantText(t, "with one", s.shell.run(exitDone, "team", "member", "add", "sales", "lin", "--role=editor").stdout, "editor")
}
