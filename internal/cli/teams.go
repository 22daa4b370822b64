package cli

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"duan/internal/service/accounts"
)

type teamCommands struct {
	Add    teamAdd        `cmd:"" help:"Add a team."`
	List   teamList       `cmd:"" help:"List your teams and their members. An admin gets all."`
	Remove teamRemove     `cmd:"" help:"Remove a team. Its links go on working."`
	Member memberCommands `cmd:"" help:"Put users in a team, and take them out."`
}

type memberCommands struct {
	Add    memberAdd    `cmd:"" help:"Put a user in a team, or change their role there."`
	Remove memberRemove `cmd:"" help:"Take a user out of a team. The links that they made stay the team's."`
}

var teamTable = table[accounts.Team]{
	header: []string{"ID", "NAME", "CREATED", "MEMBERS"},
	row: func(t accounts.Team) []string {
		members := make([]string, len(t.Members))
		for i, m := range t.Members {
			members[i] = fmt.Sprintf("%s (%s)", m.User, m.Role)
		}
		return []string{strconv.FormatInt(int64(t.ID), 10), t.Name, when(t.CreatedAt), strings.Join(members, ", ")}
	},
}

var memberTable = table[accounts.TeamMember]{
	header: []string{"USER", "ROLE"},
	row:    func(m accounts.TeamMember) []string { return []string{m.User, string(m.Role)} },
}

type teamAdd struct {
	Name string `arg:""`
	Remote
}

func (c *teamAdd) Run(ctx context.Context, console Console) error {
	team, err := ask[accounts.Team](ctx, &c.Remote, call{method: "POST", path: "/teams", body: accounts.NewTeam{Name: c.Name}})
	if err != nil {
		return err
	}
	return teamTable.show(console, &c.Remote, team)
}

type teamList struct{ Paged }

func (c *teamList) Run(ctx context.Context, console Console) error {
	return showPages(ctx, console, &c.Paged, call{path: "/teams"}, teamTable,
		func(p accounts.TeamPage) ([]accounts.Team, string) { return p.Teams, p.Next })
}

type teamRemove struct {
	Team string `arg:"" help:"A name or an id."`
	Handover
}

func (c *teamRemove) Run(ctx context.Context) error { return c.removeOwner(ctx, "/teams", c.Team) }

func membersPath(team string) string { return "/teams/" + url.PathEscape(team) + "/members" }

type memberAdd struct {
	Team string            `arg:""`
	User string            `arg:""`
	Role accounts.TeamRole `enum:"editor,viewer" default:"editor" help:"editor or viewer. Without it, someone who is in the team keeps their role."`
	Remote
}

func (c *memberAdd) Run(ctx context.Context, console Console, parsed *kong.Context) error {
	var edit accounts.MemberEdit
	if slices.ContainsFunc(parsed.Path, func(typed *kong.Path) bool { return typed.Flag != nil && typed.Flag.Name == "role" }) {
		edit.Role = c.Role
	}
	put := call{method: "PUT", path: membersPath(c.Team) + "/" + url.PathEscape(c.User), body: edit}
	member, err := ask[accounts.TeamMember](ctx, &c.Remote, put)
	if err != nil {
		return err
	}
	return memberTable.show(console, &c.Remote, member)
}

type memberRemove struct {
	Team string `arg:""`
	User string `arg:""`
	Remote
}

func (c *memberRemove) Run(ctx context.Context) error {
	return c.remove(ctx, membersPath(c.Team), c.User)
}
