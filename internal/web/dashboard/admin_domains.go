package dashboard

import (
	"duan/internal/service/domains"
	"duan/internal/web/i18n"
)

func (d *Dashboard) listDomains(rq *request) (listing, error) {
	l := listing{
		Form:   []field{rq.field("host", "text", i18n.Message("Host")).Needed()},
		Add:    i18n.Message("Add domain"),
		Hint:   i18n.Message("Point the domain's DNS at this service. Each domain has its own aliases."),
		Header: []i18n.Message{i18n.Message("Host"), i18n.Message("Created")},
		Empty:  i18n.Message("Only the default domain is in use."),
	}
	all, err := d.Domains.Domains(rq.Context(), rq.actor())
	for _, domain := range all {
		question := rq.say(i18n.Message("Remove the domain %s?"), domain.Host)
		l.Rows = append(l.Rows, row{
			ID:      domain.ID,
			Subject: domain.Host,
			Cells:   []string{domain.Host, rq.When(domain.CreatedAt)},
			Actions: []action{{Do: "remove", Label: i18n.Message("Remove"), Question: question}},
		})
	}
	return l, err
}

func (d *Dashboard) changeDomains(rq *request, do, id string) error {
	if do == "remove" {
		if err := d.Domains.RemoveDomain(rq.Context(), rq.actor(), id); err != nil {
			return err
		}
		return rq.done(i18n.Message("Removed the domain %s."), rq.subject())
	}
	domain, err := d.Domains.AddDomain(rq.Context(), rq.actor(), domains.NewDomain{Host: rq.text("host")})
	if err != nil {
		return err
	}
	return rq.done(i18n.Message("Added the domain %s."), domain.Host)
}
