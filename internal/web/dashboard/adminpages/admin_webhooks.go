package adminpages

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"duan/internal/link"
	"duan/internal/service/webhooks"
	"duan/internal/store/outbox"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

var eventLabels = map[outbox.Type]i18n.Message{
	outbox.LinkCreated:   i18n.Message("A link is made"),
	outbox.LinkChanged:   i18n.Message("A link is changed"),
	outbox.LinkClicked:   i18n.Message("A link is clicked"),
	outbox.ReportCreated: i18n.Message("A link is reported"),

	outbox.ConversionCreated: i18n.Message("An order is recorded"),
	webhooks.WeeklySummary:   i18n.Message("A summary, each Monday at 9"),
}

var formatLabels = map[webhooks.Format]i18n.Message{
	webhooks.JSON:     i18n.Message("JSON, for a program"),
	webhooks.Slack:    i18n.Message("A message in Slack"),
	webhooks.Feishu:   i18n.Message("A message in Feishu"),
	webhooks.DingTalk: i18n.Message("A message in DingTalk"),
	webhooks.WeCom:    i18n.Message("A message in WeCom"),
}

// webhooksPage is the section of webhooks by itself, for members.
func webhooksPage(rq *request) error {
	return showSection(rq, "webhooks", adminData{section: webhooksSection})
}

func changeOwnWebhooks(rq *request) error {
	return changeWebhooks(rq, rq.Text("do"), rq.Form.Get("id"))
}

var webhooksSection = section{"webhooks", i18n.Message("Webhooks"), listWebhooks, changeWebhooks}

func webhookForm(rq *request) []form.Field {
	format := rq.FieldFor("format", "select", i18n.Message("Format"))
	for _, f := range webhooks.Formats {
		format = format.Offer(string(f), rq.Say(formatLabels[f]))
	}
	fields := []form.Field{
		rq.FieldFor("url", "text", i18n.Message("URL")).Needed(),
		format,
		robotSecretField(rq),
	}
	if teams := rq.OwnTeams(); len(teams) > 0 {
		team := rq.FieldFor("team", "select", i18n.Message("Team")).Offer("", rq.Say(i18n.Message("None"))).OfferAll(teams)
		if !rq.IsPost() {
			team = team.Or(rq.Team())
		}
		fields = append(fields, team)
	}
	fields = append(fields,
		rq.FieldFor("campaign", "text", i18n.Message("Only this campaign")),
		rq.FieldFor("tag", "text", i18n.Message("Only this tag")),
		rq.FieldFor("code", "text", i18n.Message("Only this code")),
	)
	if domains := rq.OpenDomains(); len(domains) > 0 {
		domain := rq.FieldFor("domain", "select", i18n.Message("The code's domain"))
		fields = append(fields, domain.Offer("", rq.App.Site.HostOf("")).OfferAll(domains))
	}
	for _, t := range webhooks.Types {
		if t != outbox.ReportCreated || rq.IsAdmin() {
			fields = append(fields, rq.FieldFor(string(t), "checkbox", eventLabels[t]).Hinted(string(t)))
		}
	}
	return append(fields, rq.FieldFor("no-bots", "checkbox", i18n.Message("Leave out bots' clicks")))
}

func robotSecretField(rq *request) form.Field {
	hint := rq.Say(i18n.Message("Only for a Feishu or DingTalk robot that checks signatures."))
	return rq.FieldFor("secret", "text", i18n.Message("The robot's secret")).Hinted(hint)
}

// coverageOf words whose a webhook is, and its filters.
func (rq *request) coverageOf(w webhooks.Webhook) string {
	parts := []string{cmp.Or(w.Owner, "–")}
	add := func(label i18n.Message, value string) {
		if value != "" {
			parts = append(parts, rq.Say(label)+" "+value)
		}
	}
	add(i18n.Message("Team"), w.Team)
	add(i18n.Message("Campaign"), w.Campaign)
	add(i18n.Message("Tag"), w.Tag)
	add(i18n.Message("Code"), w.Code)
	add(i18n.Message("Domain"), w.Domain)
	if w.SkipsBots() {
		parts = append(parts, rq.Say(i18n.Message("Leave out bots' clicks")))
	}
	return strings.Join(parts, " · ")
}

func listWebhooks(rq *request) (listing, error) {
	if rq.edited() != "" {
		return listDeliveries(rq)
	}
	l := listing{
		Form: webhookForm(rq),
		Add:  i18n.Message("Add webhook"),
		Hint: i18n.Message("Events are posted there in signed batches, and are tried again for a day."),
		Header: []i18n.Message{
			i18n.Message("URL"), i18n.Message("Owner and filters"), i18n.Message("Events"), i18n.Message("Waiting"),
			i18n.Message("Given up"), i18n.Message("Last try"), i18n.Message("Next try"),
		},
		Empty: i18n.Message("No webhooks yet. A webhook tells a program or a chat of links, clicks and orders, or sends a weekly summary."),
	}
	list, err := rq.App.Webhooks.List(rq.Context(), rq.Actor(), "", webhooks.MaxWebhooks)
	for _, w := range list.Webhooks {
		last := "–"
		if len(w.Deliveries) > 0 {
			last = rq.resultOf(w.Deliveries[0])
		}
		next := rq.When(w.NextTryAt)
		actions := []action{
			{Do: "test", Label: i18n.Message("Send a test")},
			{Do: "remove", Label: i18n.Message("Remove"), Grave: true},
		}
		if w.Format == webhooks.JSON || w.Format.TakesSecret() {
			actions = slices.Insert(actions, 1, action{Do: "secret", Label: i18n.Message("Replace the secret"), Grave: true})
		}
		if w.Paused {
			next = rq.Say(i18n.Message("Paused"))
			actions = slices.Insert(actions, 0, action{Do: "resume", Label: i18n.Message("Resume")})
			l.Footnote = i18n.Message("A restore, a copy or the answer 410 pauses a webhook. Its events wait for you.")
		}
		l.Rows = append(l.Rows, row{
			ID:      w.ID,
			Subject: link.Display(w.URL),
			Cells: []string{
				link.Display(w.URL), rq.coverageOf(w), webhooks.Names(w.Events), humanize.Comma(w.Waiting),
				humanize.Comma(w.Dropped), last, next,
			},
			Opens:   i18n.Message("Deliveries"),
			Actions: actions,
		})
	}
	return l, err
}

func listDeliveries(rq *request) (listing, error) {
	w, err := rq.App.Webhooks.Get(rq.Context(), rq.Actor(), rq.edited())
	l := listing{
		Caption: link.Display(w.URL),
		Header: []i18n.Message{
			i18n.Message("Last try"), i18n.Message("Events"), i18n.Message("Items"),
			i18n.Message("Tries"), i18n.Message("Result"),
		},
		Empty: i18n.Message("Nothing has been sent yet."),
	}
	for _, delivery := range w.Deliveries {
		l.Rows = append(l.Rows, row{
			ID: delivery.ID,
			Cells: []string{
				rq.Exactly(delivery.Time), string(delivery.Type), strconv.Itoa(delivery.Items),
				strconv.Itoa(delivery.Tries), rq.resultOf(delivery),
			},
			Actions: []action{{Do: "resend", Label: i18n.Message("Send again")}},
		})
	}
	return l, err
}

// resultOf words how a delivery went. What the network said stays in its own words.
func (rq *request) resultOf(d webhooks.Delivery) string {
	switch {
	case d.Delivered:
		return rq.Say(i18n.Message("Delivered"))
	case d.ChatRefused:
		return rq.Say(i18n.Message("Refused: %s"), d.Error)
	case d.Private && !rq.IsAdmin():
		return rq.Say(i18n.Message("Not sent: only an admin's webhook may reach a private address."))
	case d.Status != 0:
		return rq.Say(i18n.Message("Refused with the status %s"), strconv.Itoa(d.Status))
	case d.Private:
		return rq.Say(i18n.Message("Not sent: the address is private. Whoever runs this service can allow it."))
	}
	return rq.Say(i18n.Message("No answer: %s"), d.Error)
}

func changeWebhooks(rq *request, do, id string) error {
	var delivery webhooks.Delivery
	var err error
	switch do {
	case "remove":
		err := rq.confirm(i18n.Message("Remove"), i18n.Message("Remove the webhook for %s?"), i18n.Message("The events that wait for it are lost."))
		if err != nil {
			return err
		}
		if err := rq.App.Webhooks.Remove(rq.Context(), rq.Actor(), id); err != nil {
			return err
		}
		return rq.Done(i18n.Message("Removed the webhook for %s."), rq.subject())
	case "resume":
		if _, err := rq.App.Webhooks.Resume(rq.Context(), rq.Actor(), id); err != nil {
			return err
		}
		return rq.Done(i18n.Message("Resumed the webhook for %s."), rq.subject())
	case "secret":
		return replaceWebhookSecret(rq, id)
	case "test":
		delivery, err = rq.App.Webhooks.Test(rq.Context(), rq.Actor(), id)
	case "resend":
		delivery, err = rq.App.Webhooks.Resend(rq.Context(), rq.Actor(), rq.edited(), id)
	default:
		return addWebhook(rq)
	}
	if err != nil {
		return err
	}
	if !delivery.Delivered {
		rq.Warn(rq.resultOf(delivery))
		return rq.Done(i18n.Message("It did not arrive."))
	}
	return rq.Done(i18n.Message("Result: %s"), rq.resultOf(delivery))
}

func replaceWebhookSecret(rq *request, id string) error {
	w, err := rq.App.Webhooks.Get(rq.Context(), rq.Actor(), id)
	if err != nil {
		return err
	}
	question := rq.Question(i18n.Message("Replace the secret"), i18n.Message("Replace the secret for %s?"), link.SplitURL(w.URL).Host)
	if w.Format.TakesSecret() {
		question.Fields = []form.Field{robotSecretField(rq).Needed()}
	} else {
		question.Effects = []string{rq.Say(i18n.Message("Deliveries are signed with both for a day. Give the receiver the new one by then."))}
	}
	if err := rq.Confirm(question); err != nil {
		return err
	}
	w, err = rq.App.Webhooks.ReplaceSecret(rq.Context(), rq.Actor(), id, webhooks.NewSecret{Secret: rq.Text("secret")})
	if err != nil {
		return err
	}
	return rq.showWebhookSecret(w)
}

func addWebhook(rq *request) error {
	request := webhooks.Request{
		URL: rq.Text("url"), Team: rq.Text("team"), Format: webhooks.Format(rq.Text("format")),
		Language: webhooks.Language(rq.Language), Secret: rq.Text("secret"),
		Filter: webhooks.Filter{Campaign: rq.Text("campaign"), Tag: rq.Text("tag"), Code: rq.Text("code"), Domain: rq.Text("domain")},
	}
	if rq.Checked("no-bots") {
		request.Bots = new(false)
	}
	for _, t := range webhooks.Types {
		if rq.Checked(string(t)) {
			request.Events = append(request.Events, t)
		}
	}
	// The form chooses the team, whatever the switch is set to.
	actor := rq.Actor()
	actor.Team = 0
	added, err := rq.App.Webhooks.Add(rq.Context(), actor, request)
	if err != nil {
		return err
	}
	if added.Warning != "" && rq.IsAdmin() {
		rq.Warn(rq.Say(i18n.Message("The address is private, so nothing is sent until whoever runs this service allows it.")))
	} else if added.Warning != "" {
		rq.Warn(rq.resultOf(webhooks.Delivery{Private: true}))
	}
	return rq.showWebhookSecret(added)
}

func (rq *request) showWebhookSecret(w webhooks.Webhook) error {
	host := link.SplitURL(w.URL).Host
	if w.Secret == "" {
		return rq.Done(i18n.Message("Saved the webhook for %s. Send a test to see a message."), host)
	}
	label := i18n.Message("Copy the secret for %s now. Deliveries are signed with it, and no other page shows it.")
	return rq.Reveal(w.Secret, label, host)
}
