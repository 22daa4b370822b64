package dashboard

import (
	"duan/internal/link"
	"duan/internal/service/domains"
	"duan/internal/web/i18n"
)

func (rq *request) landingFields() (home, notFound field) {
	hint := rq.say(i18n.Message("If empty, as on the default domain."))
	home = rq.field("homeURL", "text", i18n.Message("Home page leads to")).Hinted(hint)
	notFound = rq.field("notFoundURL", "text", i18n.Message("Unknown links lead to")).Hinted(hint)
	return home, notFound
}

func (d *Dashboard) listDomains(rq *request) (listing, error) {
	home, notFound := rq.landingFields()
	host := rq.field("host", "text", i18n.Message("Host"))
	team := rq.field("team", "text", i18n.Message("Team")).Hinted(rq.say(i18n.Message("If set, only this team makes links on it.")))
	l := listing{
		Form: []field{host.Needed(), home, notFound, team},
		Add:  i18n.Message("Add domain"),
		Hint: i18n.Message("Point the domain's DNS at this service. Each domain has its own aliases."),
		Header: []i18n.Message{
			i18n.Message("Host"), i18n.Message("Home page leads to"), i18n.Message("Unknown links lead to"),
			i18n.Message("Team"), i18n.Message("Created"),
		},
		Empty: i18n.Message("Only the default domain is in use."),
	}
	all, err := d.Domains.Domains(rq.Context(), rq.actor())
	for _, domain := range all {
		if domain.ID == rq.edited() {
			l.Edited = domain.ID
			l.Form = []field{
				host.Or(domain.Host).LockedIf(true, ""), home.Editing(domain.HomeURL), notFound.Editing(domain.NotFoundURL),
				team.Editing(domain.TeamLabel()),
			}
		}
		question := rq.say(i18n.Message("Remove the domain %s?"), domain.Host)
		l.Rows = append(l.Rows, row{
			ID:      domain.ID,
			Subject: domain.Host,
			Cells: []string{
				domain.Host, link.Display(domain.HomeURL), link.Display(domain.NotFoundURL), domain.TeamLabel(), rq.When(domain.CreatedAt),
			},
			Editable: true,
			Actions:  []action{{Do: "remove", Label: i18n.Message("Remove"), Question: question}},
		})
	}
	return l, err
}

func (d *Dashboard) changeDomains(rq *request, do, id string) error {
	switch do {
	case "remove":
		if err := d.Domains.RemoveDomain(rq.Context(), rq.actor(), id); err != nil {
			return err
		}
		return rq.done(i18n.Message("Removed the domain %s."), rq.subject())
	case "edit":
		domain, err := d.Domains.ReviseDomain(rq.Context(), rq.actor(), id, rq.readDomainEdit)
		if err != nil {
			return err
		}
		rq.tell(i18n.Message("Saved your changes to %s."), domain.Host)
		return rq.goTo("admin/domains", nil)
	}
	landing := link.Landing{HomeURL: rq.text("homeURL"), NotFoundURL: rq.text("notFoundURL")}
	request := domains.NewDomain{Host: rq.text("host"), Team: rq.text("team"), Landing: landing}
	domain, err := d.Domains.AddDomain(rq.Context(), rq.actor(), request)
	if err != nil {
		return err
	}
	return rq.done(i18n.Message("Added the domain %s."), domain.Host)
}

// readDomainEdit returns what the user changed in a domain's form.
func (rq *request) readDomainEdit(stored domains.Domain) (edit domains.DomainEdit, err error) {
	form := edits{rq: rq}
	if form.changed("homeURL", stored.HomeURL) {
		edit.HomeURL = link.Some(rq.text("homeURL"))
	}
	if form.changed("notFoundURL", stored.NotFoundURL) {
		edit.NotFoundURL = link.Some(rq.text("notFoundURL"))
	}
	if form.changed("team", stored.TeamLabel()) {
		edit.Team = link.Some(rq.text("team"))
	}
	return edit, form.err()
}

func (d *Dashboard) listCertificates(rq *request) (listing, error) {
	l := listing{
		Header: []i18n.Message{
			i18n.Message("Host"), i18n.Message("Status"), i18n.Message("Expires"), i18n.Message("Issued by"),
			i18n.Message("Last failure"), i18n.Message("Next try"),
		},
		Empty: i18n.Message("This server does not get certificates by itself. Whoever runs it can turn automatic HTTPS on."),
	}
	page, err := d.Certificates.List(rq.Context(), rq.actor(), rq.cursor(), adminPageSize)
	l.Next = page.Next
	for _, c := range page.Certificates {
		state := word(rq.Language, string(c.State))
		l.Rows = append(l.Rows, row{Cells: []string{c.Host, state, rq.When(c.ExpiresAt), c.Issuer, c.Error, rq.When(c.RetryAt)}})
		if c.Error != "" {
			l.Footnote = i18n.Message("A domain's DNS must point at this service, and port 80 or 443 must be open to the authority. Failures are in its own words.")
		}
	}
	return l, err
}
