package adminpages

import (
	"cmp"
	"slices"

	"duan/internal/web/dashboard/page"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

const adminPageSize = 50

// section is one of the pages of administration. Each is a table, with a form to
// add a row and buttons to act on one.
type section struct {
	Name  string
	Title i18n.Message
	list  func(*request) (listing, error)
	// change does what a button says, to the row with an id.
	change func(rq *request, do, id string) error
}

func sections() []section {
	return []section{
		{"checks", i18n.Message("Checks"), listChecks, nil},
		{"users", i18n.Message("Users"), listUsers, changeUsers},
		{"teams", i18n.Message("Teams"), listTeams, changeTeams},
		{"keys", i18n.Message("Keys"), listKeys, changeKeys},
		{"domains", i18n.Message("Domains"), listDomains, changeDomains},
		{"certificates", i18n.Message("Certificates"), listCertificates, nil},
		{"bans", i18n.Message("Bans"), listBans, changeBans},
		{"reports", i18n.Message("Reports"), listReports, changeReports},
		webhooksSection,
		{"zone", i18n.Message("Time zone"), showZone, changeZone},
		{"audit", i18n.Message("Audit log"), listAudit, nil},
	}
}

type listing struct {
	// Form and Add, its button, are empty if rows cannot be added.
	Form []form.Field
	Add  i18n.Message
	Hint i18n.Message
	// Edited is the id of the row that Form changes, if it adds none.
	Edited string
	// Caption, if set, heads a page that is about one row.
	Caption string
	Header  []i18n.Message
	Rows    []row
	// Unclipped shows long cells whole.
	Unclipped bool
	// Empty is shown in place of a table with no rows, and Footnote below one.
	Empty, Footnote i18n.Message
	Next            string
	// Search, if set, is the label of a search.
	Search i18n.Message
}

type row struct {
	ID string
	// Subject is how notices name the row.
	Subject string
	Cells   []string
	Actions []action
	// Editable offers the same page with the row's id as "edit".
	Editable bool
	// Opens, if set, is the label of that page when it is no form.
	Opens i18n.Message
}

// HasGraveAction reports whether the row needs a menu.
func (r row) HasGraveAction() bool {
	return slices.ContainsFunc(r.Actions, func(a action) bool { return a.Grave })
}

type action struct {
	Do    string
	Label i18n.Message
	// Target, if set, follows the label.
	Target string
	// Grave actions ask first, and are kept in the row's menu.
	Grave bool
}

// confirm asks a question about the row whose button was pressed.
func (rq *request) confirm(button, title i18n.Message, effects ...i18n.Message) error {
	return rq.Confirm(rq.Question(button, title, rq.userName(rq.subject()), effects...))
}

// subject returns the Subject of the row whose button was pressed.
func (rq *request) subject() string { return cmp.Or(rq.Text("subject"), rq.Text("id")) }

// edited returns the id of the row that the page is about, if there is one.
func (rq *request) edited() string { return rq.URL.Query().Get("edit") }

type adminData struct {
	section
	listing
	Sections []section
}

func chosenSection(rq *request) (adminData, error) {
	all := sections()
	i := slices.IndexFunc(all, func(s section) bool { return s.Name == rq.PathValue("section") })
	if i < 0 {
		return adminData{}, page.ErrNoPage
	}
	return adminData{section: all[i], Sections: all}, nil
}

func adminPage(rq *request) error {
	data, err := chosenSection(rq)
	if err != nil {
		return err
	}
	return showSection(rq, "admin", data)
}

// showSection shows a section under one of the main menu's entries.
func showSection(rq *request, menu string, data adminData) (err error) {
	if data.listing, err = data.list(rq); err != nil {
		data.Empty = ""
		rq.Fail(err)
	}
	return show(rq, "admin", menu, data)
}

func administer(rq *request) error {
	data, err := chosenSection(rq)
	if err != nil || data.change == nil {
		return page.ErrNoPage
	}
	return data.change(rq, rq.Text("do"), rq.Form.Get("id"))
}
