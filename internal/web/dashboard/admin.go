package dashboard

import (
	"net/url"
	"slices"

	"duan/internal/web/i18n"
)

const adminPageSize = 50

// section is one of the pages of administration. Each is a table, with a form to
// add a row and buttons to act on one.
type section struct {
	Name         string
	Title, Empty i18n.Message
	list         func(*request) (listing, error)
	// change does what a button says. What it returns is shown once, and never again.
	change func(rq *request, do, id string) (secret, error)
}

type listing struct {
	// Form and Add, its button, are empty if rows cannot be added.
	Form   []field
	Add    i18n.Message
	Hint   i18n.Message
	Header []i18n.Message
	Rows   []row
	Next   string
	// Lookup offers a search, for a table too long to page through.
	Lookup bool
}

type row struct {
	ID      string
	Cells   []string
	Actions []action
}

type action struct {
	Do    string
	Label i18n.Message
	// Grave actions ask first.
	Grave bool
}

type secret struct {
	Label i18n.Message
	Value string
}

type adminData struct {
	section
	listing
	Sections []section
	Secret   secret
}

func (d *Dashboard) section(rq *request) (adminData, error) {
	all := d.sections()
	i := slices.IndexFunc(all, func(s section) bool { return s.Name == rq.PathValue("section") })
	if i < 0 {
		return adminData{}, errNoPage
	}
	return adminData{section: all[i], Sections: all}, nil
}

func (d *Dashboard) adminPage(rq *request) error {
	data, err := d.section(rq)
	if err != nil {
		return err
	}
	return showAdmin(rq, data)
}

func showAdmin(rq *request, data adminData) (err error) {
	if data.listing, err = data.list(rq); err != nil {
		rq.fail(err)
	}
	return show(rq, "admin", "admin", data)
}

func (d *Dashboard) administer(rq *request) error {
	data, err := d.section(rq)
	if err != nil || data.change == nil {
		return errNoPage
	}
	if data.Secret, err = data.change(rq, rq.text("do"), rq.Form.Get("id")); err != nil {
		data.Secret = secret{}
		rq.fail(err)
	} else if data.Secret.Value == "" {
		return rq.goTo("admin/"+data.Name, url.Values{"done": {"saved"}})
	}
	return showAdmin(rq, data)
}
