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
		l.Rows = append(l.Rows, row{
			ID:       page.IDText(u.ID),
			Editable: true,
			Subject:  u.Name,
			Cells:    []string{u.Name, page.Word(rq.Language, string(u.Role)), rq.When(u.CreatedAt)},
			Actions: []action{
				{Do: "invite", Label: i18n.Message("Sign-in link")},
				{Do: "sign-out", Label: i18n.Message("Sign out and clear password"), Grave: true},
				{Do: "reset-2fa", Label: i18n.Message("Turn off two-factor sign-in"), Grave: true},
				{Do: "remove", Label: i18n.Message("Remove"), Grave: true},
			},
		})
	}
	if query.Search == "" {
		l.Rows = append(l.Rows, rq.leaverRows(false, next)...)
	}
	return l, err
}

// showUser is the page on which a user's role is changed.
func showUser(rq *request) (listing, error) {
	user, err := rq.App.Accounts.ActFor(rq.Context(), rq.Actor(), rq.edited())
	if err != nil {
		return listing{}, err
	}
	return listing{
		Caption: user.Name,
		Edited:  page.IDText(user.ID),
		Form:    []form.Field{rq.Choice("role", i18n.Message("Role"), "member", "admin").Or(string(user.Role))},
	}, nil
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
	case "remove", "hand-over":
		return rq.removeOwner(do, "admin/users", i18n.Message("The user's keys, sign-ins and public pages end."), rq.App.Accounts.RemoveUser)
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
		if err := rq.confirmSignOut(rq.subject()); err != nil {
			return err
		}
		if err := rq.App.Sessions.SignOutUser(rq.Context(), rq.Actor(), id); err != nil {
			return err
		}
		return rq.Done(i18n.Message("Signed %s out, and cleared the password."), rq.subject())
	case "reset-2fa":
		err := rq.confirm(i18n.Message("Turn off two-factor sign-in"), i18n.Message("Turn off two-factor sign-in for %s?"),
			i18n.Message("Their app's codes and their recovery codes stop working. Their password is then enough to sign in."))
		if err == nil {
			err = rq.App.Sessions.ResetTwoFactor(rq.Context(), rq.Actor(), id)
		}
		if err != nil {
			return err
		}
		return rq.Done(i18n.Message("Two-factor sign-in is off."))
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
