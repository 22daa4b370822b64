package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"duan/internal/service/webhooks"
	"duan/internal/store/outbox"
)

type webhookCommands struct {
	Add        webhookAdd        `cmd:"" help:"Have events posted to a URL, and print the secret that signs them."`
	List       webhookList       `cmd:"" help:"List the webhooks, and what waits for each."`
	Deliveries webhookDeliveries `cmd:"" help:"List a webhook's recent deliveries."`
	Test       webhookTest       `cmd:"" help:"Send a test to a webhook: the latest summary, if it gets those."`
	Resend     webhookResend     `cmd:"" help:"Send a recent delivery again."`
	Resume     webhookResume     `cmd:"" help:"Let a paused webhook deliver again, starting with what has waited."`
	Secret     webhookSecret     `cmd:"" help:"Replace a webhook's secret, and print the new one. The old one signs too for a day."`
	Remove     webhookRemove     `cmd:"" help:"Remove a webhook."`
}

// webhooksPaused follows a restore or a copy.
const webhooksPaused = "Any webhooks in that store are paused until you run `duan webhook resume ID`."

var webhookTable = table[webhooks.Webhook]{
	[]string{"ID", "URL", "EVENTS", "WAITING", "DROPPED", "FAILURES", "NEXT TRY", "OWNER", "FORMAT", "ONLY"},
	func(w webhooks.Webhook) []string {
		next := whenIfEver(w.NextTryAt)
		if w.Paused {
			next = "paused"
		}
		return []string{
			w.ID, w.URL, webhooks.Names(w.Events), strconv.FormatInt(w.Waiting, 10), strconv.FormatInt(w.Dropped, 10),
			strconv.Itoa(w.Failures), next, w.Owner, string(w.Format), webhookFilters(w.Request),
		}
	},
}

func webhookFilters(r webhooks.Request) string {
	var filters []string
	for _, f := range [][2]string{{"team", r.Team}, {"campaign", r.Campaign}, {"tag", r.Tag}, {"code", r.Code}, {"domain", r.Domain}} {
		if f[1] != "" {
			filters = append(filters, f[0]+"="+f[1])
		}
	}
	if r.SkipsBots() {
		filters = append(filters, "bots=false")
	}
	return strings.Join(filters, ", ")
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
	URL      string            `arg:"" help:"Where to post."`
	Events   []outbox.Type     `required:"" aliases:"event" placeholder:"EVENT" help:"Any of link.created, link.changed, link.clicked, report.created, conversion.created and summary.weekly."`
	Team     string            `help:"Only this team's links."`
	Campaign string            `help:"Only this campaign's links."`
	Tag      string            `help:"Only the links with this tag."`
	Code     string            `help:"Only this link."`
	Domain   string            `help:"The code's domain, if it is not the default."`
	Bots     *bool             `negatable:"" help:"Include bots' clicks, as by default."`
	Format   webhooks.Format   `placeholder:"FORMAT" help:"json, the default, or a short message for slack, feishu, dingtalk or wecom."`
	Language webhooks.Language `placeholder:"LANGUAGE" help:"That of those messages: en, the default, zh-Hans or zh-Hant."`
	Secret   string            `help:"The secret of a Feishu or DingTalk robot that checks signatures."`
	Remote
}

func (c *webhookAdd) Run(ctx context.Context, console Console) error {
	request := webhooks.Request{
		URL: c.URL, Events: c.Events, Team: c.Team, Format: c.Format, Language: c.Language, Secret: c.Secret,
		Filter: webhooks.Filter{Campaign: c.Campaign, Tag: c.Tag, Code: c.Code, Domain: c.Domain, Bots: c.Bots},
	}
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
	return printWebhookSecret(console, "Added the webhook", added)
}

// printWebhookSecret says what was done, and prints the secret if the server made one.
func printWebhookSecret(console Console, done string, w webhooks.Webhook) error {
	if w.Secret == "" {
		_, err := fmt.Fprintf(console.Err, "%s %s.\n", done, printable(w.ID))
		return err
	}
	fmt.Fprintf(console.Err, "%s %s. This is its secret, which is not shown again:\n", done, printable(w.ID))
	_, err := fmt.Fprintln(console.Out, printable(w.Secret))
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

type webhookSecret struct {
	OneWebhook
	Secret string `help:"For Feishu and DingTalk: the robot's new secret."`
}

func (c *webhookSecret) Run(ctx context.Context, console Console) error {
	request := call{method: "POST", path: c.path() + "/secret", body: webhooks.NewSecret{Secret: c.Secret}}
	changed, err := ask[webhooks.Webhook](ctx, &c.Remote, request)
	if err != nil {
		return err
	}
	if c.JSON {
		return console.printJSON(changed)
	}
	return printWebhookSecret(console, "Changed the webhook", changed)
}

type webhookRemove struct{ OneWebhook }

func (c *webhookRemove) Run(ctx context.Context) error { return c.remove(ctx, "/webhooks", c.ID) }
