package accounts

import (
	"cmp"
	"context"
	"slices"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
)

const (
	maxTeamsOfUser = 100
	maxMembers     = 10_000
)

// TeamRole is what a member may do with a team's links.
type TeamRole string

// The roles in a team.
const (
	Editor TeamRole = "editor"
	Viewer TeamRole = "viewer"
)

// Team owns links, campaigns and files for its members.
type Team struct {
	ID        link.Owner   `json:"id"`
	Name      string       `json:"name"`
	CreatedAt time.Time    `json:"createdAt"`
	Members   []TeamMember `json:"members" nullable:"false"`
}

// TeamMember is a user in a team.
type TeamMember struct {
	User string   `json:"user"`
	Role TeamRole `json:"role" enum:"editor,viewer"`
}

// NewTeam is a team as an admin asks for one.
type NewTeam struct {
	Name string `json:"name" maxLength:"64" example:"marketing" doc:"Users and teams share one set of names."`
}

// MemberEdit puts a user in a team.
type MemberEdit struct {
	Role TeamRole `json:"role,omitempty" enum:"editor,viewer" example:"editor" doc:"By default, a member keeps their role, and a new one is an editor."`
}

// TeamPage is teams, oldest first.
type TeamPage struct {
	Teams []Team `json:"teams" nullable:"false"`
	Next  string `json:"next,omitempty"`
}

func noTeam(name string) *fault.Error { return errNoSuchTeam.New(name).In("team") }

func (a *Accounts) showTeam(r *ownerRecord) Team {
	team := Team{ID: r.ID, Name: r.Name, CreatedAt: r.CreatedAt, Members: []TeamMember{}}
	for _, id := range a.owners.membersOf(r.ID) {
		user := a.owners.get(id)
		team.Members = append(team.Members, TeamMember{User: user.Name, Role: user.roleIn(r.ID)})
	}
	return team
}

// AddTeam makes a team, which has no members yet.
func (a *Accounts) AddTeam(ctx context.Context, actor Actor, request NewTeam) (Team, error) {
	if err := actor.MayAdminister(); err != nil {
		return Team{}, err
	}
	r := ownerRecord{User: User{Name: request.Name}, IsTeam: true}
	if err := a.addOwner(ctx, &r); err != nil {
		return Team{}, err
	}
	a.note(ctx, actor, "team.add", r.Name, "")
	return a.showTeam(&r), nil
}

// OwnTeams returns the teams that the actor has been put in, oldest first.
func (a *Accounts) OwnTeams(actor Actor) (teams []link.Owner) {
	for _, m := range a.owners.get(actor.ID).Teams {
		if actor.RoleIn(m.Team) != "" {
			teams = withID(teams, m.Team)
		}
	}
	return teams
}

// Teams returns a page of the actor's teams, which for an admin are all. A page of
// large teams can be short.
func (a *Accounts) Teams(ctx context.Context, actor Actor, cursor string, limit int) (TeamPage, error) {
	if err := actor.May(Read); err != nil {
		return TeamPage{}, err
	}
	if limit < 1 || limit > maxPage {
		return TeamPage{}, fault.BadLimit(maxPage)
	}
	after, err := parseIDCursor(cursor)
	if err != nil {
		return TeamPage{}, err
	}
	if err := a.readNewOwners(ctx); err != nil {
		return TeamPage{}, err
	}
	page := TeamPage{Teams: []Team{}}
	members := 0
	for _, id := range a.TeamsOf(actor) {
		if id <= after {
			continue
		}
		if len(page.Teams) == limit || members >= maxMembers {
			page.Next = idText(page.Teams[len(page.Teams)-1].ID)
			break
		}
		team := a.showTeam(a.owners.get(id))
		members += len(team.Members)
		page.Teams = append(page.Teams, team)
	}
	return page, nil
}

// TeamsOf returns the teams that the actor can work in, oldest first.
func (a *Accounts) TeamsOf(actor Actor) []link.Owner {
	if actor.Role != Admin && !actor.confined {
		return a.OwnTeams(actor)
	}
	return slices.DeleteFunc(a.owners.allTeams(), func(id link.Owner) bool { return actor.RoleIn(id) == "" })
}

// Team returns one of the actor's teams.
func (a *Accounts) Team(ctx context.Context, actor Actor, nameOrID string) (Team, error) {
	id, err := a.TeamID(ctx, actor, nameOrID)
	if err != nil {
		return Team{}, err
	}
	return a.showTeam(a.owners.get(id)), nil
}

// TeamID returns one of the actor's teams by its name or id. A member gets the same
// refusal for another's team as for an unknown name, and so learns no names.
func (a *Accounts) TeamID(ctx context.Context, actor Actor, nameOrID string) (link.Owner, error) {
	if r := a.findInMemory(nameOrID); actor.RoleIn(r.ID) != "" {
		return r.ID, nil
	}
	// Another node may have just made the team, or put the actor in it.
	if err := a.rereadOwners(ctx, []string{ownerName(actor.ID)}); err != nil {
		return 0, err
	}
	r := a.findInMemory(nameOrID)
	switch {
	case actor.RoleIn(r.ID) != "":
		return r.ID, nil
	case actor.Role == Admin:
		return 0, noTeam(nameOrID)
	case actor.confined:
		return 0, errKeyIsForTeam.New(a.Name(actor.Team)).In("team")
	}
	return 0, errNotInTeam.New(nameOrID).In("team")
}

// SetMember puts a user in a team, or changes their role there.
func (a *Accounts) SetMember(ctx context.Context, actor Actor, team, user string, edit MemberEdit) (TeamMember, error) {
	teamID, person, err := a.findMember(ctx, actor, team, user)
	if err != nil {
		return TeamMember{}, err
	}
	if edit.Role != "" && edit.Role != Editor && edit.Role != Viewer {
		return TeamMember{}, errBadTeamRole.New().In("role")
	}
	if person.roleIn(teamID) == "" && len(a.owners.membersOf(teamID)) >= maxMembers {
		return TeamMember{}, errTooManyMembers.New(maxMembers)
	}
	var role TeamRole
	err = a.changeOwner(ctx, person.ID, func(r *ownerRecord) error {
		if r.Removed {
			return noUser(user)
		}
		place := r.placeIn(teamID)
		if place.Team == 0 {
			place = membership{Team: teamID, Joined: a.now().UTC()}
		}
		role = cmp.Or(edit.Role, place.Role, Editor)
		place.Role = role
		r.Teams = append(a.otherTeams(r, teamID), place)
		if len(r.Teams) > maxTeamsOfUser {
			return errTooManyTeams.New(maxTeamsOfUser)
		}
		return nil
	})
	if err != nil {
		return TeamMember{}, err
	}
	a.note(ctx, actor, "member.set", a.Name(teamID), person.Name+" as "+string(role))
	return TeamMember{User: person.Name, Role: role}, nil
}

// Joined returns when a user was last put in a team, or zero if they are not in it.
func (a *Accounts) Joined(user, team link.Owner) time.Time {
	return a.owners.get(user).placeIn(team).Joined
}

// RemoveMember takes a user out of a team. The links that they made stay the team's.
func (a *Accounts) RemoveMember(ctx context.Context, actor Actor, team, user string) error {
	teamID, person, err := a.findMember(ctx, actor, team, user)
	if err != nil {
		return err
	}
	err = a.changeOwner(ctx, person.ID, func(r *ownerRecord) error {
		if r.roleIn(teamID) == "" {
			return errNoSuchMember.New(person.Name, a.Name(teamID)).In("user")
		}
		r.Teams = a.otherTeams(r, teamID)
		return nil
	})
	if err == nil {
		a.note(ctx, actor, "member.remove", a.Name(teamID), person.Name)
	}
	return err
}

func (a *Accounts) findMember(ctx context.Context, actor Actor, team, user string) (link.Owner, *ownerRecord, error) {
	person, err := a.findPerson(ctx, actor, user)
	if err != nil {
		return 0, nil, err
	}
	teamID, err := a.TeamID(ctx, actor, team)
	return teamID, person, err
}

// otherTeams returns a user's places in all teams but one, and but those that have been removed.
func (a *Accounts) otherTeams(r *ownerRecord, except link.Owner) []membership {
	return slices.DeleteFunc(r.Teams, func(m membership) bool { return m.Team == except || a.owners.get(m.Team).Removed })
}

// TeamOfMember is TeamID for a team that a user must be in.
func (a *Accounts) TeamOfMember(ctx context.Context, actor Actor, nameOrID string, user User) (link.Owner, error) {
	team, err := a.TeamID(ctx, actor, nameOrID)
	if err == nil && a.ActorOf(user.ID, Full).RoleIn(team) == "" {
		return 0, errNoSuchMember.New(user.Name, a.Name(team)).In("team")
	}
	return team, err
}

// CheckConfinement refuses an actor who is confined to a team that is gone, or that they have left.
func (a *Accounts) CheckConfinement(actor Actor) error {
	switch {
	case !actor.confined:
		return nil
	case a.owners.get(actor.Team).Removed:
		return errTeamOfKeyRemoved.New(a.Name(actor.Team))
	case actor.RoleIn(actor.Team) == "":
		return errNotInTeam.New(a.Name(actor.Team))
	}
	return nil
}
