package adminpages

import (
	"cmp"
	"slices"

	"duan/internal/web/i18n"
)

var checkTitles = map[string]i18n.Message{
	"store": i18n.Message("Store"), "base-url": i18n.Message("Base URL"), "proxy": i18n.Message("Proxy"),
	"backups": i18n.Message("Backups"), "disk": i18n.Message("Disk"), "clicks": i18n.Message("Clicks"),
	"webhooks": i18n.Message("Webhooks"), "certificates": i18n.Message("Certificates"), "clocks": i18n.Message("Clocks"),
}

// listChecks puts the checks that fail first.
func listChecks(rq *request) (listing, error) {
	found, err := rq.App.Checks.Run(rq.Context(), rq.Actor())
	var failing, passing []row
	for _, check := range found.Checks {
		title := rq.Say(cmp.Or(checkTitles[check.Name], i18n.Message(check.Name)))
		detail := rq.Language.Note(check.Note)
		if check.OK {
			passing = append(passing, row{Cells: []string{title, "✓ " + rq.Say(i18n.Message("Fine")), detail}})
		} else {
			failing = append(failing, row{Cells: []string{title, "✗ " + rq.Say(i18n.Message("Needs attention")), detail}})
		}
	}
	return listing{
		Header:    []i18n.Message{i18n.Message("Subject"), i18n.Message("Status"), i18n.Message("Finding")},
		Rows:      slices.Concat(failing, passing),
		Unclipped: true,
	}, err
}
