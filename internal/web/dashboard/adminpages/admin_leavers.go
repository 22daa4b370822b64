package adminpages

import (
	"context"

	"duan/internal/service/accounts"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/i18n"
)

// leaverRows returns, for the last page of users or of teams, those removed whose links nobody holds.
func (rq *request) leaverRows(teams bool, nextPage string) (rows []row) {
	if nextPage != "" {
		return nil
	}
	for _, leaver := range rq.App.Accounts.Leavers(rq.Actor(), teams, adminPageSize) {
		rows = append(rows, row{
			ID: page.IDText(leaver.ID), Subject: leaver.Name,
			Cells:   []string{leaver.Name, rq.Say(i18n.Message("Removed")), "–"},
			Actions: []action{{Do: "hand-over", Label: i18n.Message("Hand over the links")}},
		})
	}
	return rows
}

type remover func(ctx context.Context, actor accounts.Actor, id, giveTo string) error

// removeOwner asks who gets the links, and then removes a user or a team, or hands over for one who is gone.
func (rq *request) removeOwner(do, list string, effect i18n.Message, remove remover) error {
	final := i18n.Message("Whoever you name gets the links and their statistics. A handover is final.")
	heirField := rq.FieldFor("giveTo", "text", i18n.Message("Give the links to"))
	question := rq.Question(i18n.Message("Remove"), i18n.Message("Remove %s?"), rq.userName(rq.subject()),
		effect, i18n.Message("The links go on working."), final)
	hint := i18n.Message("A user or a team. If empty, only admins see the links, and can hand them over later.")
	if do == "hand-over" {
		question = rq.Question(i18n.Message("Hand over the links"), i18n.Message("Hand over the links of %s?"), rq.subject(), final)
		heirField, hint = heirField.Needed(), i18n.Message("A user or a team.")
	}
	question.Fields = append(question.Fields, heirField.Hinted(rq.Say(hint)))
	if err := rq.Confirm(question); err != nil {
		return err
	}
	heir := rq.Text("giveTo")
	if err := remove(rq.Context(), rq.Actor(), rq.Form.Get("id"), heir); err != nil {
		return err
	}
	rq.Tell(i18n.Message("Removed %s."), rq.subject())
	if heir != "" {
		rq.Tell(i18n.Message("Removed %s, and gave the links to %s."), rq.subject(), heir)
	}
	return rq.GoTo(list, nil)
}
