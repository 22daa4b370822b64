package api

import (
	"cmp"
	"context"

	"duan/internal/service/accounts"
	"duan/internal/service/webhooks"
)

type resendInput struct {
	IDPath
	Delivery string `path:"delivery" maxLength:"1000" doc:"The id of one of its deliveries."`
}

type newSecretInput struct {
	IDPath
	Body *webhooks.NewSecret
}

func (a *API) webhookRoutes() {
	adds(a, operation("Webhooks", "addWebhook", "POST", "/webhooks", "Have events posted to a URL"), a.Webhooks.Add)
	giveExample[webhooks.Request](a, `{"url": "http://127.0.0.1:9000/duan", "events": ["link.clicked"]}`)
	route(a, operation("Webhooks", "listWebhooks", "GET", "/webhooks", "List the webhooks that you may manage"),
		func(ctx context.Context, actor accounts.Actor, in *Paging) (*body[webhooks.List], error) {
			return answer(a.Webhooks.List(ctx, actor, in.Cursor, in.Limit))
		})
	route(a, operation("Webhooks", "getWebhook", "GET", "/webhooks/{id}", "Get a webhook and its recent deliveries"),
		func(ctx context.Context, actor accounts.Actor, in *IDPath) (*body[webhooks.Webhook], error) {
			return answer(a.Webhooks.Get(ctx, actor, in.ID))
		})
	removes(a, operation("Webhooks", "removeWebhook", "DELETE", "/webhooks/{id}", "Remove a webhook"), a.Webhooks.Remove)
	route(a, operation("Webhooks", "testWebhook", "POST", "/webhooks/{id}/test", "Send a test, and get how it went"),
		func(ctx context.Context, actor accounts.Actor, in *IDPath) (*body[webhooks.Delivery], error) {
			return answer(a.Webhooks.Test(ctx, actor, in.ID))
		})
	route(a, operation("Webhooks", "resumeWebhook", "POST", "/webhooks/{id}/resume", "Let a paused webhook deliver again"),
		func(ctx context.Context, actor accounts.Actor, in *IDPath) (*body[webhooks.Webhook], error) {
			return answer(a.Webhooks.Resume(ctx, actor, in.ID))
		})
	route(a, operation("Webhooks", "replaceWebhookSecret", "POST", "/webhooks/{id}/secret", "Replace a webhook's secret, with no gap"),
		func(ctx context.Context, actor accounts.Actor, in *newSecretInput) (*body[webhooks.Webhook], error) {
			request := cmp.Or(in.Body, &webhooks.NewSecret{})
			return answer(a.Webhooks.ReplaceSecret(ctx, actor, in.ID, *request))
		})
	const resend = "/webhooks/{id}/deliveries/{delivery}/resend"
	route(a, operation("Webhooks", "resendDelivery", "POST", resend, "Send a recent delivery again, and get how it went"),
		func(ctx context.Context, actor accounts.Actor, in *resendInput) (*body[webhooks.Delivery], error) {
			return answer(a.Webhooks.Resend(ctx, actor, in.ID, in.Delivery))
		})
}
