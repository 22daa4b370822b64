package adminpages

import (
	"duan/internal/service/accounts"
	"duan/internal/service/sessions"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

func listUsers(rq *request) (listing, error) {
	if rq.edited() != "" {
		return showUser(rq)
	}
	l := listing{
		Form: []form.Field{
			rq.FieldFor("name", "text", i18n.Message("Name")).Needed(),
			rq.Choice("role", i18n.Message("Role"), "member", "admin"),
		},
		Add:    i18n.Message("Invite"),
		Hint:   i18n.Message("Members see only their own links and their teams'. You get a sign-in link to pass on."),
		Header: []i18n.Message{i18n.Message("Name"), i18n.Message("Role"), i18n.Message("Created")},
		Search: i18n.Message("Search"),
		Empty:  i18n.Message("No user's name holds that."),
	}
	query := accounts.UserQuery{Search: rq.URL.Query().Get("q"), Limit: adminPageSize, Cursor: rq.Cursor()}
	users, next, err := rq.App.Accounts.Users(rq.Context(), rq.Actor(), query)
	l.Next = next
	for _, u := range users {
		who := rq.userName(u.Name)
		signOut := rq.Say(i18n.Message("Sign %s out everywhere, and clear the password?"), who)
		l.Rows = append(l.Rows, row{
			ID:       page.IDText(u.ID),
			Editable: true,
			Subject:  u.Name,
			Cells:    []string{u.Name, page.Word(rq.Language, string(u.Role)), rq.When(u.CreatedAt)},
			Actions: []action{
				{Do: "invite", Label: i18n.Message("Sign-in link")},
				{Do: "sign-out", Label: i18n.Message("Sign out and clear password"), Question: signOut},
				{Do: "remove", Label: i18n.Message("Remove"), Question: rq.askToRemoveUser(u.Name)},
			},
		})
	}
	return l, err
}

func (rq *request) askToRemoveUser(name string) string {
	return rq.Say(i18n.Message("Remove %s? The user's keys and sign-ins end, and the links go on working."), rq.userName(name))
}

// showUser is the page on which a user's role is changed, or their links handed over.
func showUser(rq *request) (listing, error) {
	user, err := rq.App.Accounts.ActFor(rq.Context(), rq.Actor(), rq.edited())
	if err != nil {
		return listing{}, err
	}
	return listing{
		Caption: user.Name,
		Edited:  page.IDText(user.ID),
		Form:    []form.Field{rq.Choice("role", i18n.Message("Role"), "member", "admin").Or(string(user.Role))},
		Removal: rq.newRemoval(user.Name, rq.askToRemoveUser(user.Name)),
	}, nil
}

func (rq *request) newRemoval(subject, question string) *removal {
	hint := rq.Say(i18n.Message("A user or a team, who also gets the statistics. If empty, only admins see the links."))
	giveTo := rq.FieldFor("giveTo", "text", i18n.Message("Give the links to")).Hinted(hint)
	return &removal{Subject: subject, Question: question, GiveTo: giveTo}
}

// removed ends the removal of a user or a team, on the list that they were in.
func (rq *request) removed(list string, did i18n.Message) error {
	rq.Tell(did, rq.subject())
	if heir := rq.Text("giveTo"); heir != "" {
		rq.Tell(i18n.Message("Removed %s, and gave the links to %s."), rq.subject(), heir)
	}
	return rq.GoTo(list, nil)
}

// userField asks for a user: from a list while that is short, and then by name.
func (rq *request) userField(chosen string) (form.Field, error) {
	users, more, err := rq.App.Accounts.Users(rq.Context(), rq.Actor(), accounts.UserQuery{Limit: 4 * adminPageSize})
	if more != "" {
		return rq.FieldFor("user", "text", i18n.Message("User")).Or(chosen).Needed(), err
	}
	f := rq.FieldFor("user", "select", i18n.Message("User")).Or(chosen)
	for _, u := range users {
		f = f.Offer(u.Name, u.Name)
	}
	return f, err
}

// userName names a user in a question, and warns viewers who are that user.
func (rq *request) userName(name string) string {
	if name == rq.Session.Name {
		return rq.Say(i18n.Message("%s (yourself)"), name)
	}
	return name
}

func changeUsers(rq *request, do, id string) error {
	switch do {
	case "remove":
		if err := rq.App.Accounts.RemoveUser(rq.Context(), rq.Actor(), id, rq.Text("giveTo")); err != nil {
			return err
		}
		return rq.removed("admin/users", i18n.Message("Removed the user %s."))
	case "edit":
		user, err := rq.App.Accounts.EditUser(rq.Context(), rq.Actor(), id, accounts.UserEdit{Role: accounts.Role(rq.Text("role"))})
		if err != nil {
			return err
		}
		rq.Tell(i18n.Message("Saved your changes to %s."), user.Name)
		if user.ID == rq.Session.ID && user.Role != accounts.Admin {
			return rq.GoTo("", nil)
		}
		return rq.GoTo("admin/users", nil)
	case "sign-out":
		if err := rq.App.Sessions.SignOutUser(rq.Context(), rq.Actor(), id); err != nil {
			return err
		}
		return rq.Done(i18n.Message("Signed %s out, and cleared the password."), rq.subject())
	case "add":
		request := accounts.NewUser{Name: rq.Text("name"), Role: accounts.Role(rq.Text("role"))}
		user, err := rq.App.Accounts.AddUser(rq.Context(), rq.Actor(), request)
		if err != nil {
			return err
		}
		id = user.Name
	}
	login, err := rq.App.Sessions.AddLoginLink(rq.Context(), rq.Actor(), sessions.NewLoginLink{User: id})
	if err != nil {
		return err
	}
	label := i18n.Message("Pass this link on to %s. It signs its holder in once, within three days.")
	return rq.Reveal(login.URL, label, login.User)
}
