package adminpages

import (
	"strings"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/abuse"
	"duan/internal/service/accounts"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

func listBans(rq *request) (listing, error) {
	l := listing{
		Form: []form.Field{
			rq.Choice("kind", i18n.Message("Kind"), "host", "url", "code", "user"),
			rq.FieldFor("banned", "text", i18n.Message("What to ban")).Needed(),
			rq.FieldFor("note", "text", i18n.Message("Note")),
		},
		Add:    i18n.Message("Ban"),
		Hint:   i18n.Message("A host covers its subdomains, and a URL all that starts with it. Lifting a ban restores its links."),
		Header: []i18n.Message{i18n.Message("Banned"), i18n.Message("Kind"), i18n.Message("Note"), i18n.Message("Created")},
		Empty:  i18n.Message("No bans here."),
		Search: i18n.Message("Find a host, URL, code or user"),
	}
	var bans []abuse.Ban
	if text := strings.TrimSpace(rq.URL.Query().Get("q")); text != "" {
		found, more, err := rq.App.Abuse.SearchBans(rq.Context(), rq.Actor(), text, adminPageSize)
		if err != nil {
			return l, err
		}
		bans, l.Empty = found, i18n.Message("No ban covers or contains that.")
		if more {
			l.Footnote = i18n.Message("More bans match. Type more to narrow the search.")
		}
	} else {
		page, err := rq.App.Abuse.Bans(rq.Context(), rq.Actor(), abuse.NewBan{}, rq.Cursor(), adminPageSize)
		if err != nil {
			return l, err
		}
		bans, l.Next = page.Bans, page.Next
	}
	for _, ban := range bans {
		kind, value := readableSubject(ban)
		l.Rows = append(l.Rows, row{
			ID:      ban.ID,
			Subject: rq.banName(ban),
			Cells:   []string{value, page.Word(rq.Language, kind), ban.Note, rq.When(ban.CreatedAt)},
			Actions: []action{{Do: "remove", Label: i18n.Message("Lift")}},
		})
	}
	return l, nil
}

func readableSubject(ban abuse.Ban) (kind, value string) {
	kind, value = ban.Subject()
	switch kind {
	case "host":
		value = link.DisplayHost(value)
	case "url":
		value = link.Display(value)
	}
	return kind, value
}

func (rq *request) banName(ban abuse.Ban) string {
	kind, value := readableSubject(ban)
	return value + " (" + page.Word(rq.Language, kind) + ")"
}

func changeBans(rq *request, do, id string) error {
	if do == "remove" {
		if err := rq.App.Abuse.RemoveBan(rq.Context(), rq.Actor(), id); err != nil {
			return err
		}
		return rq.Done(i18n.Message("Lifted the ban on %s."), rq.subject())
	}
	request := abuse.NewBan{Note: rq.Text("note")}
	kind, value := rq.Text("kind"), rq.Text("banned")
	switch kind {
	case "url":
		request.URL = value
	case "code":
		request.Code = value
	case "user":
		request.User = value
	default:
		request.Host = value
	}
	ban, err := rq.App.Abuse.AddBan(rq.Context(), rq.Actor(), request)
	if err != nil {
		if why := fault.Explain(err); why.Field() == kind {
			return why.In("banned")
		}
		return err
	}
	return rq.banned(ban)
}

// banned ends an act that has added a ban.
func (rq *request) banned(ban abuse.Ban) error {
	if ban.Doubt != nil {
		rq.Warn(rq.Explain(ban.Doubt))
	}
	return rq.Done(i18n.Message("Banned %s."), rq.banName(ban))
}

func listReports(rq *request) (listing, error) {
	l := listing{
		Header: []i18n.Message{
			i18n.Message("Link"), i18n.Message("Owner"), i18n.Message("Destination"),
			i18n.Message("Reason"), i18n.Message("Time"),
		},
		Empty: i18n.Message("No reports. Visitors send them from a link's preview, which is its address with + after it."),
	}
	page, err := rq.App.Abuse.ListReports(rq.Context(), rq.Actor(), rq.Cursor(), adminPageSize)
	for _, r := range page.Reports {
		name := rq.ReadableRef(link.Ref{Domain: r.Domain, Code: r.Code})
		l.Rows = append(l.Rows, row{
			ID:      r.ID,
			Subject: name,
			Cells:   []string{name, r.Owner, displayAll(r.Destinations()), r.Reason, rq.When(r.Time)},
			Actions: rq.reportActions(r),
		})
	}
	l.Next = page.Next
	return l, err
}

func displayAll(destinations []string) string {
	shown := make([]string, len(destinations))
	for i, destination := range destinations {
		shown[i] = link.Display(destination)
	}
	return strings.Join(shown, " · ")
}

func (rq *request) reportActions(r abuse.Report) []action {
	actions := []action{{Do: string(abuse.ReachCode), Label: i18n.Message("Ban link")}}
	for _, host := range r.Hosts() {
		do := string(abuse.ReachHost) + " " + host
		actions = append(actions, action{Do: do, Label: i18n.Message("Ban host"), Target: link.DisplayHost(host), Grave: true})
	}
	for _, author := range r.Authors {
		do := string(abuse.ReachUser) + " " + author
		actions = append(actions, action{Do: do, Label: i18n.Message("Ban user"), Target: author, Grave: true})
	}
	return append(actions, action{Do: "remove", Label: i18n.Message("Dismiss")})
}

// confirmBan asks before a ban that stops more than the reported link.
func (rq *request) confirmBan(reach abuse.Reach, target string) error {
	var effect i18n.Message
	switch {
	case reach == abuse.ReachHost:
		effect, target = i18n.Message("Every link to it or to its subdomains stops, whoever made it."), link.DisplayHost(target)
	case reach == abuse.ReachUser && target == accounts.AnonymousName:
		effect = i18n.Message("Every anonymous link stops, and no more can be made.")
	case reach == abuse.ReachUser:
		effect = i18n.Message("Every link that they have, made or repointed stops, also in teams, and they can make no more.")
	default:
		return nil
	}
	return rq.Confirm(rq.Question(i18n.Message("Ban"), i18n.Message("Ban %s?"), rq.userName(target), effect))
}

func changeReports(rq *request, do, id string) error {
	if do == "remove" {
		if err := rq.App.Abuse.DismissReport(rq.Context(), rq.Actor(), id); err != nil {
			return err
		}
		return rq.Done(i18n.Message("Dismissed a report on %s."), rq.subject())
	}
	reach, target, _ := strings.Cut(do, " ")
	if err := rq.confirmBan(abuse.Reach(reach), target); err != nil {
		return err
	}
	ban, err := rq.App.Abuse.BanReported(rq.Context(), rq.Actor(), id, abuse.Reach(reach), target)
	if err != nil {
		return err
	}
	return rq.banned(ban)
}

func listAudit(rq *request) (listing, error) {
	l := listing{
		Header: []i18n.Message{
			i18n.Message("Time"), i18n.Message("User"), i18n.Message("Action"), i18n.Message("Target"), i18n.Message("Note"),
		},
		Empty: i18n.Message("Nothing has been logged yet."),
	}
	page, err := rq.App.Abuse.AuditLog(rq.Context(), rq.Actor(), rq.Cursor(), adminPageSize)
	for _, e := range page.Entries {
		l.Rows = append(l.Rows, row{Cells: []string{rq.When(e.Time), e.User, e.Action, link.Display(e.Target), link.Display(e.Detail)}})
	}
	l.Next = page.Next
	return l, err
}
