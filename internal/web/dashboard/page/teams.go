package page

import (
	"cmp"
	"slices"
	"strconv"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

// teamCookie holds the id of the team that the switch is set to.
const teamCookie = "duan_team"

// offeredTeams is how many teams the switch offers an admin, besides those that they are in.
const offeredTeams = 30

// enterTeam puts the viewer in the team that they work in. A form acts where it was
// shown, whatever another tab has switched to since, or else not at all.
func (rq *View) enterTeam() error {
	chosen := rq.ReadCookie(teamCookie)
	shownIn, byForm := rq.formTeam()
	if byForm {
		chosen = shownIn
	}
	id, _ := strconv.ParseInt(chosen, 10, 64)
	team := link.Owner(id)
	if rq.Session.RoleIn(team) != "" {
		rq.Session.Team = team
	} else if byForm && team != 0 {
		return errLeftTeam.New()
	}
	return nil
}

// formTeam returns the team that a posted form names. An upload has it in its address.
func (rq *View) formTeam() (id string, named bool) {
	id = cmp.Or(rq.PostForm.Get(form.TeamField), rq.URL.Query().Get(form.TeamField))
	return id, rq.IsPost() && id != ""
}

// stayInTeam has the pages that follow a form show the place where it acted.
func (rq *View) stayInTeam() {
	if _, named := rq.formTeam(); named && rq.Session.ID != 0 && !rq.switchedTeam {
		rq.rememberTeam(rq.Session.Team)
	}
}

func (rq *View) rememberTeam(team link.Owner) {
	value := ""
	if team != 0 {
		value = IDText(team)
	}
	if value != rq.ReadCookie(teamCookie) {
		rq.SetCookie(teamCookie, value, PreferenceLifetime)
	}
}

// SwitchTeam acts on the switch between teams.
func SwitchTeam(rq *View) error {
	return rq.SwitchTo(rq.Text("team"), rq.Text("page"))
}

// SwitchTo goes to a page of a team, or of the viewer's own links if team is empty.
func (rq *View) SwitchTo(team, page string) (err error) {
	var id link.Owner
	if team != "" {
		if id, err = rq.App.Accounts.TeamID(rq.Context(), rq.Actor(), team); err != nil {
			return err
		}
	}
	rq.rememberTeam(id)
	rq.switchedTeam = true
	if !slices.Contains([]string{"links", "campaigns", "overview", "files"}, page) {
		page = ""
	}
	return rq.GoTo(page, nil)
}

// Place is one choice of the switch.
type Place struct {
	// ID is empty for the viewer's own links.
	ID, Name string
	Current  bool
}

// Places returns the choices of the switch, or nothing for someone who has no team.
func (rq *View) Places() []Place {
	teams := rq.App.Accounts.TeamsOf(rq.Actor())
	if len(teams) == 0 {
		return nil
	}
	teams = slices.Concat(teams[:min(len(teams), offeredTeams)], rq.App.Accounts.OwnTeams(rq.Actor()), []link.Owner{0, rq.Session.Team})
	slices.Sort(teams)
	var places []Place
	for _, team := range slices.Compact(teams) {
		p := Place{Name: rq.placeName(team), Current: team == rq.Session.Team}
		if team != 0 {
			p.ID = IDText(team)
		}
		places = append(places, p)
	}
	return places
}

func (rq *View) placeName(team link.Owner) string {
	switch {
	case team != 0:
		return rq.App.Accounts.Name(team)
	case rq.IsAdmin():
		return rq.Say(i18n.Message("Everyone's links"))
	}
	return rq.Say(i18n.Message("Your own links"))
}

// PlaceName returns what the switch is set to.
func (rq *View) PlaceName() string { return rq.placeName(rq.Session.Team) }

// Team returns the name of the team that the viewer works in, or "".
func (rq *View) Team() string { return rq.App.Accounts.Name(rq.Session.Team) }

// OnlyViews reports whether the viewer may not change a team's links. An empty name is no team.
func (rq *View) OnlyViews(team string) bool {
	return slices.ContainsFunc(rq.App.Accounts.OwnTeams(rq.Actor()), func(id link.Owner) bool {
		return rq.Session.RoleIn(id) == accounts.Viewer && rq.App.Accounts.Name(id) == team
	})
}

// OwnTeams returns the names of the teams that the viewer's keys can be for.
func (rq *View) OwnTeams() (names []string) {
	for _, p := range rq.Places() {
		if p.ID != "" {
			names = append(names, p.Name)
		}
	}
	return names
}

// OpenDomains returns the further domains on which the viewer may make links here.
func (rq *View) OpenDomains() []string {
	return slices.DeleteFunc(rq.App.Site.Domains(), func(domain string) bool {
		return !rq.App.Domains.IsOpenTo(rq.Actor(), rq.Actor().Place(), domain)
	})
}
