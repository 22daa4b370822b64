package dashboard

import (
	"cmp"
	"strconv"

	"duan/internal/service/accounts"
	"duan/internal/web/i18n"
)

func (d *Dashboard) listUsers(rq *request) (listing, error) {
	l := listing{
		Form: []field{
			rq.field("name", "text", i18n.Message("Name")).Needed(),
			rq.choice("role", i18n.Message("Role"), "member", "admin"),
		},
		Add:    i18n.Message("Invite"),
		Hint:   i18n.Message("Members see only their own links. You get a sign-in link to pass on."),
		Header: []i18n.Message{i18n.Message("Name"), i18n.Message("Role"), i18n.Message("Created")},
	}
	users, err := d.Accounts.Users(rq.Context(), rq.actor())
	for _, u := range users {
		who := rq.userName(u.Name)
		signOut := rq.say(i18n.Message("Sign %s out everywhere, and clear the password?"), who)
		remove := rq.say(i18n.Message("Remove %s? The user's keys and sign-ins end, and the links go on working."), who)
		l.Rows = append(l.Rows, row{
			ID:      strconv.FormatInt(int64(u.ID), 10),
			Subject: u.Name,
			Cells:   []string{u.Name, word(rq.Language, string(u.Role)), rq.When(u.CreatedAt)},
			Actions: []action{
				{Do: "invite", Label: i18n.Message("Sign-in link")},
				{Do: "sign-out", Label: i18n.Message("Sign out and clear password"), Question: signOut},
				{Do: "remove", Label: i18n.Message("Remove"), Question: remove},
			},
		})
	}
	return l, err
}

// userName names a user in a question, and warns viewers who are that user.
func (rq *request) userName(name string) string {
	if name == rq.Session.Name {
		return rq.say(i18n.Message("%s (yourself)"), name)
	}
	return name
}

func (d *Dashboard) changeUsers(rq *request, do, id string) error {
	switch do {
	case "remove":
		if err := d.Accounts.RemoveUser(rq.Context(), rq.actor(), id); err != nil {
			return err
		}
		return rq.done(i18n.Message("Removed the user %s."), rq.subject())
	case "sign-out":
		if err := d.Accounts.SignOutUser(rq.Context(), rq.actor(), id); err != nil {
			return err
		}
		return rq.done(i18n.Message("Signed %s out, and cleared the password."), rq.subject())
	case "add":
		request := accounts.NewUser{Name: rq.text("name"), Role: accounts.Role(rq.text("role"))}
		user, err := d.Accounts.AddUser(rq.Context(), rq.actor(), request)
		if err != nil {
			return err
		}
		id = user.Name
	}
	login, err := d.Accounts.AddLoginLink(rq.Context(), rq.actor(), accounts.NewLoginLink{User: id})
	if err != nil {
		return err
	}
	label := i18n.Message("Pass this link on to %s. It signs its holder in once, within three days.")
	return rq.reveal(login.URL, label, login.User)
}

func (d *Dashboard) listKeys(rq *request) (listing, error) {
	users, err := d.Accounts.Users(rq.Context(), rq.actor())
	if err != nil {
		return listing{}, err
	}
	owner := rq.field("user", "select", i18n.Message("User")).Or(rq.Session.Name)
	for _, u := range users {
		owner = owner.Offer(u.Name, u.Name)
	}
	l := listing{
		Form: []field{
			rq.field("name", "text", i18n.Message("Name")),
			owner,
			rq.choice("scope", i18n.Message("Scope"), "create", "read", "full"),
		},
		Add: i18n.Message("Make a key"),
		Header: []i18n.Message{
			i18n.Message("Name"), i18n.Message("User"), i18n.Message("Scope"),
			i18n.Message("Created"), i18n.Message("Last used"),
		},
		Empty: i18n.Message("No keys yet. A key lets a program or the command line use the API."),
	}
	query := accounts.KeyQuery{Limit: adminPageSize, Cursor: rq.cursor()}
	keys, next, err := d.Accounts.Keys(rq.Context(), rq.actor(), query)
	l.Next = next
	for _, k := range keys {
		scope := word(rq.Language, string(k.Scope))
		l.Rows = append(l.Rows, row{
			ID:      k.ID,
			Subject: rq.KeyName(k),
			Cells:   []string{cmp.Or(k.Name, k.ID), k.User, scope, rq.When(k.CreatedAt), rq.When(k.LastUsedAt)},
			Actions: []action{{Do: "remove", Label: i18n.Message("Revoke"), Question: rq.AskToRevoke(k)}},
		})
	}
	return l, err
}

// KeyName returns how messages name a key.
func (*request) KeyName(k accounts.Key) string { return cmp.Or(k.Name, k.ID) + " (" + k.User + ")" }

// AskToRevoke returns the question before a key is revoked.
func (rq *request) AskToRevoke(k accounts.Key) string {
	return rq.say(i18n.Message("Revoke the key %s? Programs that use it stop working."), rq.KeyName(k))
}

func (d *Dashboard) changeKeys(rq *request, do, id string) error {
	if do == "remove" {
		return d.revokeKey(rq, id)
	}
	return d.addKey(rq, rq.text("user"))
}

// addKey makes a key for a user, or for the viewer if user is empty.
func (d *Dashboard) addKey(rq *request, user string) error {
	request := accounts.NewKey{User: user, Name: rq.text("name"), Scope: accounts.Scope(rq.text("scope"))}
	key, err := d.Accounts.AddKey(rq.Context(), rq.actor(), request)
	if err != nil {
		return err
	}
	return rq.reveal(key.Key, i18n.Message("Copy the key %s now. No other page shows it."), rq.KeyName(key))
}

func (d *Dashboard) revokeKey(rq *request, id string) error {
	if err := d.Accounts.RemoveKey(rq.Context(), rq.actor(), id); err != nil {
		return err
	}
	return rq.done(i18n.Message("Revoked the key %s."), rq.subject())
}
