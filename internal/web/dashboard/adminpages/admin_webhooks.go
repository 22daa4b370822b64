package adminpages

import (
	"slices"
	"strconv"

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
}

func listWebhooks(rq *request) (listing, error) {
	if rq.edited() != "" {
		return listDeliveries(rq)
	}
	l := listing{
		Form: []form.Field{rq.FieldFor("url", "text", i18n.Message("URL")).Needed()},
		Add:  i18n.Message("Add webhook"),
		Hint: i18n.Message("Events are posted there in signed batches, and are tried again for a day."),
		Header: []i18n.Message{
			i18n.Message("URL"), i18n.Message("Events"), i18n.Message("Waiting"), i18n.Message("Given up"),
			i18n.Message("Last try"), i18n.Message("Next try"),
		},
		Empty: i18n.Message("No webhooks yet. A webhook tells another program of new links, changes, clicks and reports."),
	}
	for _, t := range outbox.Types {
		l.Form = append(l.Form, rq.FieldFor(string(t), "checkbox", eventLabels[t]).Hinted(string(t)))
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
		if w.Paused {
			next = rq.Say(i18n.Message("Paused"))
			actions = slices.Insert(actions, 0, action{Do: "resume", Label: i18n.Message("Resume")})
			l.Footnote = i18n.Message("A restore, a copy or the answer 410 pauses a webhook. Its events wait for you.")
		}
		l.Rows = append(l.Rows, row{
			ID:      w.ID,
			Subject: link.Display(w.URL),
			Cells: []string{
				link.Display(w.URL), webhooks.Names(w.Events), humanize.Comma(w.Waiting), humanize.Comma(w.Dropped),
				last, next,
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

func addWebhook(rq *request) error {
	request := webhooks.Request{URL: rq.Text("url")}
	for _, t := range outbox.Types {
		if rq.Checked(string(t)) {
			request.Events = append(request.Events, t)
		}
	}
	added, err := rq.App.Webhooks.Add(rq.Context(), rq.Actor(), request)
	if err != nil {
		return err
	}
	if added.Warning != "" {
		rq.Warn(rq.Say(i18n.Message("The address is private, so nothing is sent until whoever runs this service allows it.")))
	}
	label := i18n.Message("Copy the secret for %s now. Deliveries are signed with it, and no other page shows it.")
	return rq.Reveal(added.Secret, label, link.SplitURL(added.URL).Host)
}
