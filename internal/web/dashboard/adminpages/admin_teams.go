package adminpages

import (
	"net/url"
	"slices"
	"strconv"

	"duan/internal/service/accounts"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

func listTeams(rq *request) (listing, error) {
	if rq.edited() != "" {
		return listMembers(rq)
	}
	l := listing{
		Form:   []form.Field{rq.FieldFor("name", "text", i18n.Message("Name")).Needed()},
		Add:    i18n.Message("Add team"),
		Hint:   i18n.Message("A team owns links, campaigns and files. Its editors change them, and its viewers read them."),
		Header: []i18n.Message{i18n.Message("Name"), i18n.Message("Members"), i18n.Message("Created")},
		Empty:  i18n.Message("No teams yet."),
	}
	found, err := rq.App.Accounts.Teams(rq.Context(), rq.Actor(), rq.Cursor(), adminPageSize)
	l.Next = found.Next
	for _, team := range found.Teams {
		l.Rows = append(l.Rows, row{
			ID:       page.IDText(team.ID),
			Subject:  team.Name,
			Cells:    []string{team.Name, strconv.Itoa(len(team.Members)), rq.When(team.CreatedAt)},
			Editable: true,
			Actions:  []action{{Do: "open", Label: i18n.Message("Show the links")}, {Do: "remove", Label: i18n.Message("Remove"), Grave: true}},
		})
	}
	l.Rows = append(l.Rows, rq.leaverRows(true, l.Next)...)
	return l, err
}

// listMembers is the page of one team.
func listMembers(rq *request) (listing, error) {
	team, err := rq.App.Accounts.Team(rq.Context(), rq.Actor(), rq.edited())
	if err != nil {
		return listing{}, err
	}
	user, err := rq.userField("")
	l := listing{
		Caption: team.Name,
		Form:    []form.Field{user, rq.Choice("role", i18n.Message("Role"), "editor", "viewer")},
		Add:     i18n.Message("Add member"),
		Header:  []i18n.Message{i18n.Message("User"), i18n.Message("Role")},
		Empty:   i18n.Message("This team has no members yet."),
	}
	// A page starts with the member whom its cursor names.
	first := max(0, slices.IndexFunc(team.Members, func(m accounts.TeamMember) bool { return m.User == rq.Cursor() }))
	members := team.Members[first:]
	if len(members) > adminPageSize {
		l.Next = members[adminPageSize].User
		members = members[:adminPageSize]
	}
	for _, member := range members {
		l.Rows = append(l.Rows, rq.memberRow(member))
	}
	return l, err
}

func (rq *request) memberRow(member accounts.TeamMember) row {
	otherRole := action{Do: string(accounts.Viewer), Label: i18n.Message("Make viewer")}
	if member.Role == accounts.Viewer {
		otherRole = action{Do: string(accounts.Editor), Label: i18n.Message("Make editor")}
	}
	return row{
		ID:      member.User,
		Subject: member.User,
		Cells:   []string{member.User, page.Word(rq.Language, string(member.Role))},
		Actions: []action{otherRole, {Do: "take-out", Label: i18n.Message("Take out"), Grave: true}},
	}
}

func changeTeams(rq *request, do, id string) error {
	switch {
	case do == "open":
		return rq.SwitchTo(id, "links")
	case do == "remove", do == "hand-over":
		return rq.removeOwner(do, "admin/teams", i18n.Message("The team's keys stop."), rq.App.Accounts.RemoveTeam)
	case rq.edited() != "":
		return changeMembers(rq, do, id)
	}
	team, err := rq.App.Accounts.AddTeam(rq.Context(), rq.Actor(), accounts.NewTeam{Name: rq.Text("name")})
	if err != nil {
		return err
	}
	rq.Tell(i18n.Message("Added the team %s. Now add its members."), team.Name)
	return rq.GoTo("admin/teams", url.Values{"edit": {page.IDText(team.ID)}})
}

func changeMembers(rq *request, do, user string) error {
	role := accounts.TeamRole(do)
	switch do {
	case "take-out":
		err := rq.confirm(i18n.Message("Take out"), i18n.Message("Take %s out of the team?"),
			i18n.Message("The links stay the team's. The public pages that this user made of them end."))
		if err != nil {
			return err
		}
		if err := rq.App.Accounts.RemoveMember(rq.Context(), rq.Actor(), rq.edited(), user); err != nil {
			return err
		}
		return rq.Done(i18n.Message("Took %s out of the team."), user)
	case "add":
		user = rq.Text("user")
		role = accounts.TeamRole(rq.Text("role"))
	}
	member, err := rq.App.Accounts.SetMember(rq.Context(), rq.Actor(), rq.edited(), user, accounts.MemberEdit{Role: role})
	if err != nil {
		return err
	}
	return rq.Done(i18n.Message("%s is in the team, with the role %s."), member.User, page.Word(rq.Language, string(member.Role)))
}
