package dashboard

import (
	"strconv"
	"strings"

	"duan/internal/lib/fault"
	"duan/internal/service/abuse"
	"duan/internal/service/accounts"
	"duan/internal/service/domains"
	"duan/internal/web/i18n"
)

func (d *Dashboard) sections() []section {
	return []section{
		{"users", i18n.Message("Users"), "", d.listUsers, d.changeUsers},
		{"keys", i18n.Message("Keys"), i18n.Message("No keys yet. A key lets a program or the command line use the API."), d.listKeys, d.changeKeys},
		{"domains", i18n.Message("Domains"), i18n.Message("Only the default domain is in use."), d.listDomains, d.changeDomains},
		{"bans", i18n.Message("Bans"), i18n.Message("No bans here."), d.listBans, d.changeBans},
		{"reports", i18n.Message("Reports"), i18n.Message("No reports. Visitors send them from a link's preview, which is its address with + after it."), d.listReports, d.changeReports},
		{"audit", i18n.Message("Audit log"), i18n.Message("Nothing has been logged yet."), d.listAudit, nil},
	}
}

var (
	removeAction  = action{"remove", i18n.Message("Remove"), true}
	signOutAction = action{"sign-out", i18n.Message("Sign out and clear password"), true}
)

func (d *Dashboard) listUsers(rq *request) (listing, error) {
	l := listing{
		Form:   []field{rq.field("name", "text", i18n.Message("Name")).Needed(), rq.choice("role", i18n.Message("Role"), "member", "admin")},
		Add:    i18n.Message("Invite"),
		Hint:   i18n.Message("Members see only their own links. You get a sign-in link to pass on."),
		Header: []i18n.Message{i18n.Message("Name"), i18n.Message("Role"), i18n.Message("Created")},
	}
	users, err := d.Accounts.Users(rq.Context(), rq.actor())
	for _, u := range users {
		l.Rows = append(l.Rows, row{
			strconv.FormatInt(int64(u.ID), 10), []string{u.Name, word(rq.Language, string(u.Role)), rq.When(u.CreatedAt)},
			[]action{{"invite", i18n.Message("Sign-in link"), false}, signOutAction, removeAction},
		})
	}
	return l, err
}

func (d *Dashboard) changeUsers(rq *request, do, id string) (secret, error) {
	switch do {
	case "remove":
		return secret{}, d.Accounts.RemoveUser(rq.Context(), rq.actor(), id)
	case "sign-out":
		return secret{}, d.Accounts.SignOutUser(rq.Context(), rq.actor(), id)
	case "add":
		user, err := d.Accounts.AddUser(rq.Context(), rq.actor(), accounts.NewUser{Name: rq.text("name"), Role: accounts.Role(rq.text("role"))})
		if id = user.Name; err != nil {
			return secret{}, err
		}
	}
	login, err := d.Accounts.AddLoginLink(rq.Context(), rq.actor(), accounts.NewLoginLink{User: id})
	return secret{i18n.Message("Pass this link on. It signs its holder in once, within three days."), login.URL}, err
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
		Form:   []field{rq.field("name", "text", i18n.Message("Name")), owner, rq.choice("scope", i18n.Message("Scope"), "create", "read", "full")},
		Add:    i18n.Message("Make a key"),
		Header: []i18n.Message{i18n.Message("Name"), i18n.Message("User"), i18n.Message("Scope"), i18n.Message("Created"), i18n.Message("Last used")},
	}
	query := accounts.KeyQuery{Limit: adminPageSize, Cursor: rq.URL.Query().Get("cursor")}
	keys, next, err := d.Accounts.Keys(rq.Context(), rq.actor(), query)
	l.Next = next
	for _, k := range keys {
		cells := []string{k.Name, k.User, word(rq.Language, string(k.Scope)), rq.When(k.CreatedAt), rq.When(k.LastUsedAt)}
		l.Rows = append(l.Rows, row{k.ID, cells, []action{{"remove", i18n.Message("Revoke"), true}}})
	}
	return l, err
}

func (d *Dashboard) changeKeys(rq *request, do, id string) (secret, error) {
	if do == "remove" {
		return secret{}, d.Accounts.RemoveKey(rq.Context(), rq.actor(), id)
	}
	key, err := d.Accounts.AddKey(rq.Context(), rq.actor(), accounts.NewKey{User: rq.text("user"), Name: rq.text("name"), Scope: accounts.Scope(rq.text("scope"))})
	return secret{i18n.Message("Copy this key now. It is not shown again."), key.Key}, err
}

func (d *Dashboard) listDomains(rq *request) (listing, error) {
	l := listing{
		Form:   []field{rq.field("host", "text", i18n.Message("Host")).Needed()},
		Add:    i18n.Message("Add domain"),
		Hint:   i18n.Message("Point the domain's DNS at this service. Each domain has its own aliases."),
		Header: []i18n.Message{i18n.Message("Host"), i18n.Message("Created")},
	}
	domains, err := d.Domains.Domains(rq.Context(), rq.actor())
	for _, domain := range domains {
		l.Rows = append(l.Rows, row{domain.ID, []string{domain.Host, rq.When(domain.CreatedAt)}, []action{removeAction}})
	}
	return l, err
}

func (d *Dashboard) changeDomains(rq *request, do, id string) (_ secret, err error) {
	if do == "remove" {
		return secret{}, d.Domains.RemoveDomain(rq.Context(), rq.actor(), id)
	}
	_, err = d.Domains.AddDomain(rq.Context(), rq.actor(), domains.NewDomain{Host: rq.text("host")})
	return secret{}, err
}

func (d *Dashboard) listBans(rq *request) (listing, error) {
	l := listing{
		Form: []field{
			rq.choice("kind", i18n.Message("Kind"), "host", "url", "code", "user"),
			rq.field("banned", "text", i18n.Message("What to ban")).Needed(), rq.field("note", "text", i18n.Message("Note")),
		},
		Add:    i18n.Message("Ban"),
		Hint:   i18n.Message("A host covers its subdomains, and a URL all that starts with it. Lifting a ban restores its links."),
		Header: []i18n.Message{i18n.Message("Banned"), i18n.Message("Kind"), i18n.Message("Note"), i18n.Message("Created")},
		Lookup: true,
	}
	like := abuse.NewBan{Host: strings.TrimSpace(rq.URL.Query().Get("q"))}
	if strings.Contains(like.Host, "/") {
		like = abuse.NewBan{URL: like.Host}
	}
	page, err := d.Abuse.Bans(rq.Context(), rq.actor(), like, rq.URL.Query().Get("cursor"), adminPageSize)
	for _, ban := range page.Bans {
		kind, value := ban.Subject()
		l.Rows = append(l.Rows, row{ban.ID, []string{value, word(rq.Language, kind), ban.Note, rq.When(ban.CreatedAt)}, []action{{"remove", i18n.Message("Lift"), false}}})
	}
	l.Next = page.Next
	return l, err
}

func (d *Dashboard) changeBans(rq *request, do, id string) (secret, error) {
	if do == "remove" {
		return secret{}, d.Abuse.RemoveBan(rq.Context(), rq.actor(), id)
	}
	ban := abuse.NewBan{Note: rq.text("note")}
	switch value := rq.text("banned"); rq.text("kind") {
	case "url":
		ban.URL = value
	case "code":
		ban.Code = value
	case "user":
		ban.User = value
	default:
		ban.Host = value
	}
	_, err := d.Abuse.AddBan(rq.Context(), rq.actor(), ban)
	if err != nil && fault.Explain(err).Field() == rq.text("kind") {
		err = fault.Explain(err).In("banned")
	}
	return secret{}, err
}

func (d *Dashboard) listReports(rq *request) (listing, error) {
	l := listing{Header: []i18n.Message{i18n.Message("Link"), i18n.Message("Destination"), i18n.Message("Reason"), i18n.Message("Time")}}
	page, err := d.Abuse.ListReports(rq.Context(), rq.actor(), rq.URL.Query().Get("cursor"), adminPageSize)
	for _, r := range page.Reports {
		l.Rows = append(l.Rows, row{r.ID, []string{r.ShortURL, r.LongURL, r.Reason, rq.When(r.Time)}, []action{
			{string(abuse.ReachCode), i18n.Message("Ban link"), false}, {string(abuse.ReachHost), i18n.Message("Ban host"), true},
			{string(abuse.ReachUser), i18n.Message("Ban user"), true}, {"remove", i18n.Message("Dismiss"), false},
		}})
	}
	l.Next = page.Next
	return l, err
}

func (d *Dashboard) changeReports(rq *request, do, id string) (secret, error) {
	if do == "remove" {
		return secret{}, d.Abuse.DismissReport(rq.Context(), rq.actor(), id)
	}
	_, err := d.Abuse.BanReported(rq.Context(), rq.actor(), id, abuse.Reach(do))
	return secret{}, err
}

func (d *Dashboard) listAudit(rq *request) (listing, error) {
	l := listing{Header: []i18n.Message{i18n.Message("Time"), i18n.Message("User"), i18n.Message("Action"), i18n.Message("Target"), i18n.Message("Note")}}
	page, err := d.Abuse.AuditLog(rq.Context(), rq.actor(), rq.URL.Query().Get("cursor"), adminPageSize)
	for _, e := range page.Entries {
		l.Rows = append(l.Rows, row{Cells: []string{rq.When(e.Time), e.User, e.Action, e.Target, e.Detail}})
	}
	l.Next = page.Next
	return l, err
}
