package api

import (
	"context"

	"duan/internal/service/accounts"
)

// TeamPath names a team in a route.
type TeamPath struct {
	Team string `path:"team" maxLength:"1000" doc:"A name or an id."`
}

// MemberPath names a user in a team.
type MemberPath struct {
	TeamPath
	User string `path:"user" maxLength:"1000" doc:"A name or an id."`
}

type teamRemoveInput struct {
	TeamPath
	Handover
}

type memberInput struct {
	MemberPath
	Body accounts.MemberEdit
}

func (a *API) teamRoutes() {
	adds(a, operation("Teams", "addTeam", "POST", "/teams", "Add a team"), a.Accounts.AddTeam)
	route(a, operation("Teams", "listTeams", "GET", "/teams", "List your teams, which for an admin are all"),
		func(ctx context.Context, actor accounts.Actor, in *Paging) (*body[accounts.TeamPage], error) {
			return answer(a.Accounts.Teams(ctx, actor, in.Cursor, in.Limit))
		})
	route(a, operation("Teams", "removeTeam", "DELETE", "/teams/{team}", "Remove a team; its links go on working"),
		func(ctx context.Context, actor accounts.Actor, in *teamRemoveInput) (*struct{}, error) {
			return nil, a.Accounts.RemoveTeam(ctx, actor, in.Team, in.GiveTo)
		})
	const member = "/teams/{team}/members/{user}"
	route(a, operation("Teams", "setMember", "PUT", member, "Put a user in a team, or change their role there"),
		func(ctx context.Context, actor accounts.Actor, in *memberInput) (*body[accounts.TeamMember], error) {
			return answer(a.Accounts.SetMember(ctx, actor, in.Team, in.User, in.Body))
		})
	route(a, operation("Teams", "removeMember", "DELETE", member, "Take a user out of a team"),
		func(ctx context.Context, actor accounts.Actor, in *MemberPath) (*struct{}, error) {
			return nil, a.Accounts.RemoveMember(ctx, actor, in.Team, in.User)
		})
}
