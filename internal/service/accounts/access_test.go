package accounts

import (
	"slices"
	"strings"
	"testing"

	"duan/internal/store"
)

func TestARemovedAdminComesBackWithNoOldWayInAndIsLogged(t *testing.T) {
	n := newNode(t)
	n.addUser("second", Admin)
	old := n.gainAccess(admin, adminName)
	key, _ := n.addKey(adminName)
	// Format 1 left the sign-ins, and a crash could leave the keys.
	must(t, n.changeOwner(t.Context(), AdminID, func(r *ownerRecord) error {
		r.Removed = true
		return nil
	}))

	n = openNode(t, n.records, "the key of the operator")
	if n.Administers(key.Key) || !n.Administers("the key of the operator") {
		t.Error("want the operator's key to work, and the old one not to")
	}
	log, err := n.audit.Page(t.Context(), "", 1)
	must(t, err)
	if got := log.Entries[0].Action; got != "user.restore" {
		t.Errorf("the last act is %s", got)
	}
	n.wantWaysIn(old, "")
}

func TestRemovingAUserLeavesNoPasswordOrKeyInTheStore(t *testing.T) {
	n := newNode(t)
	mei := n.addUser("mei", Member)
	n.gainAccess(admin, "mei")
	openNode(t, n.records, "").addKey("mei")
	must(t, n.RemoveUser(t.Context(), admin, "mei", ""))

	left, err := store.Load[signInRecord](t.Context(), n.records, store.KindSignIn, recordName(mei.ID))
	must(t, err)
	keys, _, err := n.Keys(t.Context(), admin, KeyQuery{})
	must(t, err)
	if left.PasswordHash != "" || len(left.Sessions) > 0 || len(keys) > 0 {
		t.Errorf("the store still has %+v and %+v", left, keys)
	}
}

func TestRevokingAKeyEndsTheSignInsAndThePasswordThatItGave(t *testing.T) {
	n := newNode(t)
	mei := n.addUser("mei", Member)
	leaked, thief := n.addKey("mei")
	stolen := n.gainAccess(thief, "mei")
	// Signing in by the password and setting it again does not shake the key off.
	session, err := n.SignIn(t.Context(), "mei", somePassword, somewhere)
	must(t, err)
	stolen.session = n.changePassword(session)
	stolen.link = n.linkToken(thief, "mei")

	must(t, n.RemoveKey(t.Context(), mei, leaked.ID))
	n.wantWaysIn(stolen, "")
}

func TestRevokingAKeyLeavesOtherAccessAlone(t *testing.T) {
	n := newNode(t)
	n.addUser("mei", Member)
	inviting, inviter := n.addKey(adminName)
	invited := n.gainAccess(inviter, "mei")
	saved, _ := n.addKey(adminName)
	n.SetLocalKey(saved.Key)
	operator, err := n.Authenticate(t.Context(), saved.Key, somewhere)
	must(t, err)
	own := n.gainAccess(operator, adminName)

	must(t, n.RemoveKey(t.Context(), admin, inviting.ID))
	must(t, n.RemoveKey(t.Context(), admin, saved.ID))
	n.wantWaysIn(invited, "password session")
	n.wantWaysIn(own, "password session link")
}

func TestSigningAUserOutEndsEveryWayInButTheirKeys(t *testing.T) {
	n := newNode(t)
	n.addUser("mei", Member)
	other := n.addUser("other", Member)
	key, _ := n.addKey("mei")
	hers, his := n.gainAccess(admin, "mei"), n.gainAccess(admin, "other")

	if err := n.SignOutUser(t.Context(), other, "mei"); !errOtherUserNeedsAdmin.Is(err) {
		t.Errorf("another member got %v", err)
	}
	must(t, n.SignOutUser(t.Context(), admin, "mei"))
	n.wantWaysIn(hers, "")
	n.wantWaysIn(his, "password session link")
	_, err := n.Authenticate(t.Context(), key.Key, somewhere)
	must(t, err)
}

func TestALocalKeyActsAsTheOldestAdminOnItsOwnNode(t *testing.T) {
	n := newNode(t)
	n.addUser("mei", Member)
	second := n.addUser("second", Admin)
	n.addUser("third", Admin)
	key := NewLocalKey()
	n.SetLocalKey(key)
	must(t, n.RemoveUser(t.Context(), second, adminName, ""))

	actor, err := n.Authenticate(t.Context(), key, somewhere)
	must(t, err)
	if actor != second {
		t.Errorf("the key acts as %+v", actor)
	}
	if openNode(t, n.records, "").Administers(key) || n.Administers(NewLocalKey()) {
		t.Error("a local key works where it was not saved")
	}
}

func TestSignInsAreLoggedButNoMistypedName(t *testing.T) {
	n := newNode(t)
	n.addUser("mei", Member)
	n.gainAccess(admin, "mei")
	for _, try := range [][2]string{{"mei", somePassword}, {"mei", "wrong"}, {somePassword, ""}} {
		_, _ = n.SignIn(t.Context(), try[0], try[1], somewhere)
	}
	page, err := n.audit.Page(t.Context(), "", 100)
	must(t, err)
	var got []string
	for _, e := range page.Entries {
		if strings.HasPrefix(e.Action, "user.sign-in") {
			got = append(got, e.Action+" "+e.Target+" "+e.Detail)
		}
	}
	want := []string{
		"user.sign-in-failed (no such user) by password", "user.sign-in-failed mei by password",
		"user.sign-in mei by password", "user.sign-in mei by link",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestAMemberWhoIsAddedAgainKeepsTheirRole(t *testing.T) {
	n := newNode(t)
	n.addUser("mei", Member)
	actor := n.actor(AdminID, Full)
	_, err := n.AddTeam(t.Context(), actor, NewTeam{Name: "sales"})
	must(t, err)
	for _, step := range []struct{ given, want TeamRole }{{"", Editor}, {Viewer, Viewer}, {"", Viewer}} {
		member, err := n.SetMember(t.Context(), actor, "sales", "mei", MemberEdit{Role: step.given})
		if err != nil || member.Role != step.want {
			t.Errorf("%+v gives %+v, %v", step, member, err)
		}
	}
}
