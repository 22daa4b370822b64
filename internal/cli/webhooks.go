package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"

	"duan/internal/service/webhooks"
	"duan/internal/store/outbox"
)

type webhookCommands struct {
	Add        webhookAdd        `cmd:"" help:"Have events posted to a URL, and print the secret that signs them."`
	List       webhookList       `cmd:"" help:"List the webhooks, and what waits for each."`
	Deliveries webhookDeliveries `cmd:"" help:"List a webhook's recent deliveries."`
	Test       webhookTest       `cmd:"" help:"Send a test to a webhook."`
	Resend     webhookResend     `cmd:"" help:"Send a recent delivery again."`
	Resume     webhookResume     `cmd:"" help:"Let a paused webhook deliver again, starting with what has waited."`
	Remove     webhookRemove     `cmd:"" help:"Remove a webhook."`
}

// webhooksPaused follows a restore or a copy.
const webhooksPaused = "Any webhooks in that store are paused until you run `duan webhook resume ID`."

var webhookTable = table[webhooks.Webhook]{
	[]string{"ID", "URL", "EVENTS", "WAITING", "DROPPED", "FAILURES", "NEXT TRY"},
	func(w webhooks.Webhook) []string {
		next := whenIfEver(w.NextTryAt)
		if w.Paused {
			next = "paused"
		}
		return []string{
			w.ID, w.URL, webhooks.Names(w.Events), strconv.FormatInt(w.Waiting, 10), strconv.FormatInt(w.Dropped, 10),
			strconv.Itoa(w.Failures), next,
		}
	},
}

var deliveryTable = table[webhooks.Delivery]{
	[]string{"ID", "TIME", "TYPE", "ITEMS", "TRIES", "RESULT"},
	func(d webhooks.Delivery) []string {
		result := d.Error
		if d.Delivered {
			result = "delivered"
		}
		return []string{d.ID, when(d.Time), string(d.Type), strconv.Itoa(d.Items), strconv.Itoa(d.Tries), result}
	},
}

type webhookAdd struct {
	URL    string        `arg:"" help:"Where to post."`
	Events []outbox.Type `required:"" aliases:"event" placeholder:"EVENT" help:"Any of link.created, link.changed, link.clicked, report.created and conversion.created."`
	Remote
}

func (c *webhookAdd) Run(ctx context.Context, console Console) error {
	request := webhooks.Request{URL: c.URL, Events: c.Events}
	added, err := ask[webhooks.Webhook](ctx, &c.Remote, call{method: "POST", path: "/webhooks", body: request})
	if err != nil {
		return err
	}
	if added.Warning != "" {
		fmt.Fprintln(console.Err, "Deliveries will fail:", printable(added.Warning))
	}
	if c.JSON {
		return console.printJSON(added)
	}
	id := printable(added.ID)
	fmt.Fprintf(console.Err, "Added the webhook %s. This is its secret, which is not shown again:\n", id)
	_, err = fmt.Fprintln(console.Out, printable(added.Secret))
	return err
}

type webhookList struct{ Paged }

func (c *webhookList) Run(ctx context.Context, console Console) error {
	return showPages(ctx, console, &c.Paged, call{path: "/webhooks"}, webhookTable,
		func(l webhooks.List) ([]webhooks.Webhook, string) { return l.Webhooks, l.Next })
}

// OneWebhook is the argument and flags of a command about one webhook.
type OneWebhook struct {
	ID string `arg:"" help:"The webhook's id, from duan webhook list."`
	Remote
}

func (c *OneWebhook) path() string { return "/webhooks/" + url.PathEscape(c.ID) }

// deliver has the server send a delivery, and fails if that does.
func (c *OneWebhook) deliver(ctx context.Context, console Console, path string) error {
	delivery, err := ask[webhooks.Delivery](ctx, &c.Remote, call{method: "POST", path: c.path() + path})
	if err != nil {
		return err
	}
	if err := deliveryTable.show(console, &c.Remote, delivery); err != nil || delivery.Delivered {
		return err
	}
	return errors.New("the delivery failed")
}

type webhookDeliveries struct{ OneWebhook }

func (c *webhookDeliveries) Run(ctx context.Context, console Console) error {
	webhook, err := ask[webhooks.Webhook](ctx, &c.Remote, call{method: "GET", path: c.path()})
	if err != nil {
		return err
	}
	return deliveryTable.show(console, &c.Remote, webhook.Deliveries...)
}

type webhookTest struct{ OneWebhook }

func (c *webhookTest) Run(ctx context.Context, console Console) error {
	return c.deliver(ctx, console, "/test")
}

type webhookResend struct {
	OneWebhook
	Delivery string `arg:"" help:"The delivery's id, from duan webhook deliveries."`
}

func (c *webhookResend) Run(ctx context.Context, console Console) error {
	return c.deliver(ctx, console, "/deliveries/"+url.PathEscape(c.Delivery)+"/resend")
}

type webhookResume struct{ OneWebhook }

func (c *webhookResume) Run(ctx context.Context, console Console) error {
	resumed, err := ask[webhooks.Webhook](ctx, &c.Remote, call{method: "POST", path: c.path() + "/resume"})
	if err != nil {
		return err
	}
	return webhookTable.show(console, &c.Remote, resumed)
}

type webhookRemove struct{ OneWebhook }

func (c *webhookRemove) Run(ctx context.Context) error { return c.remove(ctx, "/webhooks", c.ID) }
