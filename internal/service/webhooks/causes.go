package webhooks

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errNoSuchWebhook = fault.Define1[string]("no-such-webhook", fault.NotFound, "there is no webhook with the id {id}")
	errBadWebhookURL = fault.Define1[int]("bad-webhook-url", fault.InvalidURL,
		"a webhook needs a URL that starts with http:// or https://, of up to {max} characters")
	errNoEvents = fault.Define1[string]("webhook-without-events", fault.InvalidField,
		"choose at least one of these events: {known}")
	errUnknownEvent = fault.Define2[string, string]("unknown-event", fault.InvalidField,
		"{event} is not an event; they are {known}")
	errTooManyWebhooks = fault.Define1[int]("too-many-webhooks", fault.InvalidField,
		"there can be {max} webhooks; remove one")
	errMembersWebhooksFull = fault.Define1[int]("members-webhooks-full", fault.Conflict,
		"members can have {max} webhooks between them; ask an admin to remove one")
	errUnknownFormat = fault.Define1[string]("unknown-webhook-format", fault.InvalidField,
		"{format:40q} is not a format; they are json, slack, feishu, dingtalk and wecom")
	errUnknownLanguage = fault.Define1[string]("unknown-webhook-language", fault.InvalidField,
		"{language:40q} is not a language of messages; they are en, zh-Hans and zh-Hant")
	errCodeWithFilters = fault.Define("webhook-code-with-filters", fault.InvalidField,
		"choose one link by its code and domain, or several by campaign and tag")
	errCodeOutsideTeam = fault.Define("webhook-code-outside-team", fault.InvalidField, "that link is not one of the team's")
	errSecretNotTaken  = fault.Define("webhook-secret-not-taken", fault.InvalidField,
		"only Feishu and DingTalk take a secret of your own; leave it out")
	errSecretNeeded = fault.Define("webhook-secret-needed", fault.InvalidField,
		"give the robot's new secret; with Slack and WeCom the URL is the secret, so add a new webhook")
	errNoSuchDelivery = fault.Define("no-such-delivery", fault.NotFound,
		"that delivery is not among the webhook's recent ones")
	errDeliveryGone = fault.Define("delivery-gone", fault.Conflict,
		"the events of that delivery are no longer kept")
)
