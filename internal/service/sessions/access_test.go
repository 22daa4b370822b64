package sessions

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"duan/internal/lib/fault"
	"duan/internal/service/accounts"
	"duan/internal/service/keys"
	"duan/internal/store"
)

func TestARemovedAdminComesBackWithNoOldWayInAndIsLogged(t *testing.T) {
	n := newNode(t)
	n.addUser("second", accounts.Admin)
	old := n.gainAccess(admin, "admin")
	key, _ := n.addKey("admin")
	// Format 1 left the sign-ins, and a crash could leave the keys.
	_, err := store.Modify(t.Context(), n.records, store.KindOwner, "0000000001", func(r *map[string]json.RawMessage) error {
		(*r)["removed"] = json.RawMessage("true")
		return nil
	})
	must(t, err)

	n = openNode(t, n.records, "the key of the operator")
	if n.keys.Administers(key.Key) || !n.keys.Administers("the key of the operator") {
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
	mei := n.addUser("mei", accounts.Member)
	n.gainAccess(admin, "mei")
	openNode(t, n.records, "").addKey("mei")
	must(t, n.accounts.RemoveUser(t.Context(), admin, "mei", ""))

	left, err := store.Load[signInRecord](t.Context(), n.records, store.KindSignIn, recordName(mei.ID))
	must(t, err)
	listed, _, err := n.keys.List(t.Context(), admin, keys.KeyQuery{})
	must(t, err)
	if left.PasswordHash != "" || len(left.Sessions) > 0 || len(listed) > 0 {
		t.Errorf("the store still has %+v and %+v", left, listed)
	}
}

func TestRevokingAKeyEndsTheSignInsAndThePasswordThatItGave(t *testing.T) {
	n := newNode(t)
	mei := n.addUser("mei", accounts.Member)
	leaked, thief := n.addKey("mei")
	stolen := n.gainAccess(thief, "mei")
	// Signing in by the password and setting it again does not shake the key off.
	session, err := n.SignIn(t.Context(), "mei", somePassword, somewhere)
	must(t, err)
	stolen.session = n.changePassword(session)
	stolen.link = n.linkToken(thief, "mei")

	must(t, n.keys.RemoveKey(t.Context(), mei, leaked.ID))
	n.wantWaysIn(stolen, "")
}

func TestRevokingAKeyLeavesOtherAccessAlone(t *testing.T) {
	n := newNode(t)
	n.addUser("mei", accounts.Member)
	inviting, inviter := n.addKey("admin")
	invited := n.gainAccess(inviter, "mei")
	saved, _ := n.addKey("admin")
	n.keys.SetLocalKey(saved.Key)
	operator, err := n.keys.Authenticate(t.Context(), saved.Key, somewhere)
	must(t, err)
	own := n.gainAccess(operator, "admin")

	must(t, n.keys.RemoveKey(t.Context(), admin, inviting.ID))
	must(t, n.keys.RemoveKey(t.Context(), admin, saved.ID))
	n.wantWaysIn(invited, "password session")
	n.wantWaysIn(own, "password session link")
}

func TestSigningAUserOutEndsEveryWayInButTheirKeys(t *testing.T) {
	n := newNode(t)
	n.addUser("mei", accounts.Member)
	other := n.addUser("other", accounts.Member)
	key, _ := n.addKey("mei")
	hers, his := n.gainAccess(admin, "mei"), n.gainAccess(admin, "other")

	if err := n.SignOutUser(t.Context(), other, "mei"); !fault.Is(err, fault.Forbidden) {
		t.Errorf("another member got %v", err)
	}
	must(t, n.SignOutUser(t.Context(), admin, "mei"))
	n.wantWaysIn(hers, "")
	n.wantWaysIn(his, "password session link")
	_, err := n.keys.Authenticate(t.Context(), key.Key, somewhere)
	must(t, err)
}

func TestSignInsAreLoggedButNoMistypedName(t *testing.T) {
	n := newNode(t)
	n.addUser("mei", accounts.Member)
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
