package e2e

import (
	"net/http"
	"regexp"
	"testing"
)

// agree posts a form that must be answered by a question, and then the question's own form with
// more fields. It returns the question.
func (v viewer) agree(path, form, more string) string {
	v.port.t.Helper()
	question := v.post(path, v.token(path)+"&"+form, http.StatusOK).body
	wantText(v.port.t, "the question", question, `name="form.sure"`)
	answer := formIn(question)
	answer.Del("giveTo")
	v.post(path, answer.Encode()+"&form.sure=on&"+more, http.StatusSeeOther)
	return question
}

func TestAGraveFormSentTwiceOnlyAsksTwice(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	s.create(aliased("kept"))
	mei := s.addUser("mei", "member")
	share := post[sharedPage](s.client, "/shares", sharedPage{Code: "kept"})
	admin, signedIn := s.signIn("admin"), s.signIn("mei")
	for _, grave := range [][2]string{
		{"link?code=kept", "do=delete"},
		{"link?code=kept&tab=share", "do=unshare&id=" + share.ID},
		{"links/edit?code=kept&do=erase", ""},
		{"admin/users", "do=remove&id=mei"},
		{"admin/users", "do=sign-out&id=mei"},
		{"admin/teams", "do=remove&id=" + s.addTeam("sales")},
		{"admin/keys", "do=remove&id=" + s.addKey("mei", "read").ID},
		{"account", "do=sign-out"},
	} {
		form := admin.token(grave[0]) + "&" + grave[1]
		for range 2 {
			wantText(t, grave[1], admin.post(grave[0], form, http.StatusOK).body, `name="form.sure" required`)
		}
	}
	s.wantRedirect("kept", example("kept"))
	s.main.get(share.page(), http.StatusOK)
	signedIn.get("links", http.StatusOK)
	mei.create(aliased("hers"))
}

func TestARemovedUsersLinksCanBeHandedOverAfterwards(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.addUser("mei", "member").create(aliased("hers"))
	s.addUser("lin", "member")
	admin := s.signIn("admin")
	wantText(t, "the question", admin.agree("admin/users", "do=remove&id=mei", ""), `name="giveTo"`, "A handover is final")

	leaver := regexp.MustCompile(`(?s).*name="id" value="(\w+)".*?value="hand-over"`)
	handOver := "do=hand-over&id=" + leaver.FindStringSubmatch(admin.get("admin/users", http.StatusOK).body)[1]
	mistyped := admin.token("admin/users") + "&" + handOver + "&form.sure=on&giveTo=lim"
	wantText(t, "the refusal", admin.post("admin/users", mistyped, http.StatusUnprocessableEntity).body, `value="lim"`, `id="sure"`)
	admin.agree("admin/users", handOver, "giveTo=lin")
	if owner := s.get("hers").Owner; owner != "lin" {
		t.Errorf("the link is %s's", owner)
	}
	wantNoText(t, "the users", admin.get("admin/users", http.StatusOK).body, "hand-over")
}

func TestQuestionsNameThePasswordAndSignOnThatGo(t *testing.T) {
	t.Parallel()
	s := startServer(t, startProvider(t).flags("*")...)
	s.addUser("mei", "member")
	key := s.addKey("mei", "full")
	admin := s.signIn("admin")
	wantText(t, "revoking", effectsIn(admin.agree("admin/keys", "do=remove&id="+key.ID, "")), "password")
	wantText(t, "signing out", effectsIn(admin.agree("admin/users", "do=sign-out&id=mei", "")), "password", "sign-on")
}

var effectsIn = regexp.MustCompile(`<ul class="effects">.*</ul>`).FindString
