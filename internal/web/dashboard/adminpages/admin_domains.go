package adminpages

import (
	"duan/internal/link"
	"duan/internal/service/domains"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

func (rq *request) landingFields() (home, notFound form.Field) {
	hint := rq.Say(i18n.Message("If empty, as on the default domain."))
	home = rq.FieldFor("homeURL", "text", i18n.Message("Home page leads to")).Hinted(hint)
	notFound = rq.FieldFor("notFoundURL", "text", i18n.Message("Unknown links lead to")).Hinted(hint)
	return home, notFound
}

func listDomains(rq *request) (listing, error) {
	home, notFound := rq.landingFields()
	host := rq.FieldFor("host", "text", i18n.Message("Host"))
	team := rq.FieldFor("team", "text", i18n.Message("Team")).Hinted(rq.Say(i18n.Message("If set, only this team makes links on it.")))
	l := listing{
		Form: []form.Field{host.Needed(), home, notFound, team},
		Add:  i18n.Message("Add domain"),
		Hint: i18n.Message("Point the domain's DNS at this service. Each domain has its own aliases."),
		Header: []i18n.Message{
			i18n.Message("Host"), i18n.Message("Home page leads to"), i18n.Message("Unknown links lead to"),
			i18n.Message("Team"), i18n.Message("Created"),
		},
		Empty: i18n.Message("Only the default domain is in use."),
	}
	all, err := rq.App.Domains.Domains(rq.Context(), rq.Actor())
	for _, domain := range all {
		if domain.ID == rq.edited() {
			l.Edited = domain.ID
			l.Form = []form.Field{
				host.Or(link.DisplayHost(domain.Host)).LockedIf(true, ""), home.Editing(domain.HomeURL), notFound.Editing(domain.NotFoundURL),
				team.Editing(domain.TeamLabel()),
			}
		}
		l.Rows = append(l.Rows, row{
			ID:      domain.ID,
			Subject: link.DisplayHost(domain.Host),
			Cells: []string{
				link.DisplayHost(domain.Host), link.Display(domain.HomeURL), link.Display(domain.NotFoundURL),
				domain.TeamLabel(), rq.When(domain.CreatedAt),
			},
			Editable: true,
			Actions:  []action{{Do: "remove", Label: i18n.Message("Remove"), Grave: true}},
		})
	}
	return l, err
}

func changeDomains(rq *request, do, id string) error {
	switch do {
	case "remove":
		err := rq.confirm(i18n.Message("Remove"), i18n.Message("Remove the domain %s?"), i18n.Message("No link can then be made on it."))
		if err != nil {
			return err
		}
		if err := rq.App.Domains.RemoveDomain(rq.Context(), rq.Actor(), id); err != nil {
			return err
		}
		return rq.Done(i18n.Message("Removed the domain %s."), rq.subject())
	case "edit":
		domain, err := rq.App.Domains.ReviseDomain(rq.Context(), rq.Actor(), id, rq.readDomainEdit)
		if err != nil {
			return err
		}
		rq.Tell(i18n.Message("Saved your changes to %s."), link.DisplayHost(domain.Host))
		return rq.GoTo("admin/domains", nil)
	}
	landing := link.Landing{HomeURL: rq.Text("homeURL"), NotFoundURL: rq.Text("notFoundURL")}
	request := domains.NewDomain{Host: rq.Text("host"), Team: rq.Text("team"), Landing: landing}
	domain, err := rq.App.Domains.AddDomain(rq.Context(), rq.Actor(), request)
	if err != nil {
		return err
	}
	return rq.Done(i18n.Message("Added the domain %s."), link.DisplayHost(domain.Host))
}

// readDomainEdit returns what the user changed in a domain's form.
func (rq *request) readDomainEdit(stored domains.Domain) (edit domains.DomainEdit, err error) {
	form := rq.Edits()
	if form.Changed("homeURL", stored.HomeURL) {
		edit.HomeURL = link.Some(rq.Text("homeURL"))
	}
	if form.Changed("notFoundURL", stored.NotFoundURL) {
		edit.NotFoundURL = link.Some(rq.Text("notFoundURL"))
	}
	if form.Changed("team", stored.TeamLabel()) {
		edit.Team = link.Some(rq.Text("team"))
	}
	return edit, form.Err()
}

func listCertificates(rq *request) (listing, error) {
	l := listing{
		Header: []i18n.Message{
			i18n.Message("Host"), i18n.Message("Status"), i18n.Message("Expires"), i18n.Message("Issued by"),
			i18n.Message("Last failure"), i18n.Message("Next try"),
		},
		Empty: i18n.Message("This server does not get certificates by itself. Whoever runs it can turn automatic HTTPS on."),
	}
	found, err := rq.App.Certificates.List(rq.Context(), rq.Actor(), rq.Cursor(), adminPageSize)
	l.Next = found.Next
	for _, c := range found.Certificates {
		state := page.Word(rq.Language, string(c.State))
		l.Rows = append(l.Rows, row{Cells: []string{link.DisplayHost(c.Host), state, rq.When(c.ExpiresAt), c.Issuer, c.Error, rq.When(c.RetryAt)}})
		if c.Error != "" {
			l.Footnote = i18n.Message("A domain's DNS must point at this service, and port 80 or 443 must be open to the authority. Failures are in its own words.")
		}
	}
	return l, err
}
