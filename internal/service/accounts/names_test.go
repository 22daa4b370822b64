package accounts

import "testing"

func TestNamesThatLookAlikeCannotCoexist(t *testing.T) {
	n := newNode(t)
	for _, name := range []string{"Jos\u00e9", "Jose", "mei li", "小明", "小名", "Иван"} {
		n.addUser(name, Member)
	}
	for _, name := range []string{
		"Jose\u0301", "JOS\u00c9", "Jo\u200bse", "Jo\u00adse", "Jose\ufe0f", "Ｊｏｓｅ", "J\u043ese",
		"mei\u00a0li", "mei  li", "小\u2060明", "\u0430dmin", "anonymous\u200d", "ИВАН",
	} {
		if _, err := n.AddUser(t.Context(), admin, NewUser{Name: name}); !errNameTaken.Is(err) {
			t.Errorf("adding %+q gave %v", name, err)
		}
	}
	for _, name := range []string{"\u200b", "\u3164", "１２", "3\u200b"} {
		if _, err := n.AddUser(t.Context(), admin, NewUser{Name: name}); !errBadUserName.Is(err) {
			t.Errorf("adding %+q gave %v", name, err)
		}
	}
}

func TestANameIsFoundInAnyFormAndOldTwinsByTheirOwn(t *testing.T) {
	n := newNode(t)
	first := n.addUser("Jos\u00e9", Member)
	want := func(typed string, user Actor) {
		t.Helper()
		owner, err := n.Owner(t.Context(), typed)
		must(t, err)
		if signsIn := n.UserNamed(typed); owner != user.ID || signsIn != user.ID {
			t.Errorf("%+q finds %d and signs in as %d, want %d", typed, owner, signsIn, user.ID)
		}
	}
	want("jose\u0301", first)

	twin := n.addUser("twin", Member)
	must(t, n.changeOwner(t.Context(), twin.ID, func(r *ownerRecord) error {
		r.Name = "Jose\u0301"
		return nil
	}))
	n = openNode(t, n.records)
	want("jos\u00e9", first)
	want("jose\u0301", twin)
}

func TestAMemberWhoIsAddedAgainKeepsTheirRole(t *testing.T) {
	n := newNode(t)
	n.addUser("mei", Member)
	actor := n.ActorOf(AdminID, Full)
	_, err := n.AddTeam(t.Context(), actor, NewTeam{Name: "sales"})
	must(t, err)
	for _, step := range []struct{ given, want TeamRole }{{"", Editor}, {Viewer, Viewer}, {"", Viewer}} {
		member, err := n.SetMember(t.Context(), actor, "sales", "mei", MemberEdit{Role: step.given})
		if err != nil || member.Role != step.want {
			t.Errorf("%+v gives %+v, %v", step, member, err)
		}
	}
}
