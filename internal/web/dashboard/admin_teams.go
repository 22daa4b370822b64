package dashboard

import (
	"net/url"
	"slices"
	"strconv"

	"duan/internal/service/accounts"
	"duan/internal/web/i18n"
)

func (d *Dashboard) listTeams(rq *request) (listing, error) {
	if rq.edited() != "" {
		return d.listMembers(rq)
	}
	l := listing{
		Form:   []field{rq.field("name", "text", i18n.Message("Name")).Needed()},
		Add:    i18n.Message("Add team"),
		Hint:   i18n.Message("A team owns links, campaigns and files. Its editors change them, and its viewers read them."),
		Header: []i18n.Message{i18n.Message("Name"), i18n.Message("Members"), i18n.Message("Created")},
		Empty:  i18n.Message("No teams yet."),
	}
	page, err := d.Accounts.Teams(rq.Context(), rq.actor(), rq.cursor(), adminPageSize)
	l.Next = page.Next
	for _, team := range page.Teams {
		l.Rows = append(l.Rows, row{
			ID:       idText(team.ID),
			Subject:  team.Name,
			Cells:    []string{team.Name, strconv.Itoa(len(team.Members)), rq.When(team.CreatedAt)},
			Editable: true,
			Actions:  []action{{Do: "open", Label: i18n.Message("Show the links")}},
		})
	}
	return l, err
}

// listMembers is the page of one team.
func (d *Dashboard) listMembers(rq *request) (listing, error) {
	team, err := d.Accounts.Team(rq.Context(), rq.actor(), rq.edited())
	if err != nil {
		return listing{}, err
	}
	user, err := rq.userField("")
	question := rq.say(i18n.Message("Remove the team %s? Its keys stop, and its links go on working."), team.Name)
	l := listing{
		Caption: team.Name,
		Form:    []field{user, rq.choice("role", i18n.Message("Role"), "editor", "viewer")},
		Add:     i18n.Message("Add member"),
		Header:  []i18n.Message{i18n.Message("User"), i18n.Message("Role")},
		Empty:   i18n.Message("This team has no members yet."),
		Removal: rq.newRemoval(team.Name, question),
	}
	// A page starts with the member whom its cursor names.
	first := max(0, slices.IndexFunc(team.Members, func(m accounts.TeamMember) bool { return m.User == rq.cursor() }))
	members := team.Members[first:]
	if len(members) > adminPageSize {
		l.Next = members[adminPageSize].User
		members = members[:adminPageSize]
	}
	for _, member := range members {
		l.Rows = append(l.Rows, rq.memberRow(team.Name, member))
	}
	return l, err
}

func (rq *request) memberRow(team string, member accounts.TeamMember) row {
	otherRole := action{Do: string(accounts.Viewer), Label: i18n.Message("Make viewer")}
	if member.Role == accounts.Viewer {
		otherRole = action{Do: string(accounts.Editor), Label: i18n.Message("Make editor")}
	}
	question := rq.say(i18n.Message("Take %s out of the team %s? The links stay the team's."), rq.userName(member.User), team)
	return row{
		ID:      member.User,
		Subject: member.User,
		Cells:   []string{member.User, word(rq.Language, string(member.Role))},
		Actions: []action{otherRole, {Do: "take-out", Label: i18n.Message("Take out"), Question: question}},
	}
}

func (d *Dashboard) changeTeams(rq *request, do, id string) error {
	switch {
	case do == "open":
		return rq.switchTo(id, "links")
	case do == "remove":
		if err := d.Accounts.RemoveTeam(rq.Context(), rq.actor(), id, rq.text("giveTo")); err != nil {
			return err
		}
		return rq.removed("admin/teams", i18n.Message("Removed the team %s."))
	case rq.edited() != "":
		return d.changeMembers(rq, do, id)
	}
	team, err := d.Accounts.AddTeam(rq.Context(), rq.actor(), accounts.NewTeam{Name: rq.text("name")})
	if err != nil {
		return err
	}
	rq.tell(i18n.Message("Added the team %s. Now add its members."), team.Name)
	return rq.goTo("admin/teams", url.Values{"edit": {idText(team.ID)}})
}

func (d *Dashboard) changeMembers(rq *request, do, user string) error {
	role := accounts.TeamRole(do)
	switch do {
	case "take-out":
		if err := d.Accounts.RemoveMember(rq.Context(), rq.actor(), rq.edited(), user); err != nil {
			return err
		}
		return rq.done(i18n.Message("Took %s out of the team."), user)
	case "add":
		user = rq.text("user")
		role = accounts.TeamRole(rq.text("role"))
	}
	member, err := d.Accounts.SetMember(rq.Context(), rq.actor(), rq.edited(), user, accounts.MemberEdit{Role: role})
	if err != nil {
		return err
	}
	return rq.done(i18n.Message("%s is in the team, with the role %s."), member.User, word(rq.Language, string(member.Role)))
}
