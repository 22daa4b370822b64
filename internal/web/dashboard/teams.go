package dashboard

import (
	"cmp"
	"slices"
	"strconv"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/web/i18n"
)

// teamCookie holds the id of the team that the switch is set to.
const teamCookie = "duan_team"

// offeredTeams is how many teams the switch offers an admin, besides those that they are in.
const offeredTeams = 30

// enterTeam puts the viewer in the team that they work in. A form acts where it was
// shown, whatever another tab has switched to since, or else not at all.
func (rq *request) enterTeam() error {
	chosen := rq.cookie(teamCookie)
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
func (rq *request) formTeam() (id string, named bool) {
	id = cmp.Or(rq.PostForm.Get(teamField), rq.URL.Query().Get(teamField))
	return id, rq.posted() && id != ""
}

// stayInTeam has the pages that follow a form show the place where it acted.
func (rq *request) stayInTeam() {
	if _, named := rq.formTeam(); named && rq.Session.ID != 0 && !rq.switchedTeam {
		rq.rememberTeam(rq.Session.Team)
	}
}

func (rq *request) rememberTeam(team link.Owner) {
	value := ""
	if team != 0 {
		value = idText(team)
	}
	if value != rq.cookie(teamCookie) {
		rq.setCookie(teamCookie, value, preferenceLifetime)
	}
}

func (d *Dashboard) switchTeam(rq *request) error {
	return rq.switchTo(rq.text("team"), rq.text("page"))
}

// switchTo goes to a page of a team, or of the viewer's own links if team is empty.
func (rq *request) switchTo(team, page string) (err error) {
	var id link.Owner
	if team != "" {
		if id, err = rq.d.Accounts.TeamID(rq.Context(), rq.actor(), team); err != nil {
			return err
		}
	}
	rq.rememberTeam(id)
	rq.switchedTeam = true
	if !slices.Contains([]string{"links", "campaigns", "overview", "files"}, page) {
		page = ""
	}
	return rq.goTo(page, nil)
}

// place is one choice of the switch.
type place struct {
	// ID is empty for the viewer's own links.
	ID, Name string
	Current  bool
}

// Places returns the choices of the switch, or nothing for someone who has no team.
func (rq *request) Places() []place {
	teams := rq.d.Accounts.TeamsOf(rq.actor())
	if len(teams) == 0 {
		return nil
	}
	teams = slices.Concat(teams[:min(len(teams), offeredTeams)], rq.d.Accounts.OwnTeams(rq.actor()), []link.Owner{0, rq.Session.Team})
	slices.Sort(teams)
	var places []place
	for _, team := range slices.Compact(teams) {
		p := place{Name: rq.placeName(team), Current: team == rq.Session.Team}
		if team != 0 {
			p.ID = idText(team)
		}
		places = append(places, p)
	}
	return places
}

func (rq *request) placeName(team link.Owner) string {
	switch {
	case team != 0:
		return rq.d.Accounts.Name(team)
	case rq.IsAdmin():
		return rq.say(i18n.Message("Everyone's links"))
	}
	return rq.say(i18n.Message("Your own links"))
}

// PlaceName returns what the switch is set to.
func (rq *request) PlaceName() string { return rq.placeName(rq.Session.Team) }

// Team returns the name of the team that the viewer works in, or "".
func (rq *request) Team() string { return rq.d.Accounts.Name(rq.Session.Team) }

// OnlyViews reports whether the viewer may not change a team's links. An empty name is no team.
func (rq *request) OnlyViews(team string) bool {
	return slices.ContainsFunc(rq.d.Accounts.OwnTeams(rq.actor()), func(id link.Owner) bool {
		return rq.Session.RoleIn(id) == accounts.Viewer && rq.d.Accounts.Name(id) == team
	})
}

// OwnTeams returns the names of the teams that the viewer's keys can be for.
func (rq *request) OwnTeams() (names []string) {
	for _, p := range rq.Places() {
		if p.ID != "" {
			names = append(names, p.Name)
		}
	}
	return names
}

// openDomains returns the further domains on which the viewer may make links here.
func (rq *request) openDomains() []string {
	return slices.DeleteFunc(rq.d.Site.Domains(), func(domain string) bool {
		return !rq.d.Domains.IsOpenTo(rq.actor(), rq.actor().Place(), domain)
	})
}
