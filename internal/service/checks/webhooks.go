package checks

import (
	"context"

	"duan/internal/service/accounts"
	"duan/internal/service/webhooks"
)

func (s *Service) eachWebhook(ctx context.Context, admin accounts.Actor, visit func(webhooks.Webhook)) error {
	for cursor := ""; ; {
		page, err := s.config.Webhooks.List(ctx, admin, cursor, pageSize)
		for _, hook := range page.Webhooks {
			visit(hook)
		}
		if err != nil || page.Next == "" {
			return err
		}
		cursor = page.Next
	}
}

// WebhookBacklog returns how many events wait for all webhooks together.
func (s *Service) WebhookBacklog(ctx context.Context, admin accounts.Actor) (waiting int64, err error) {
	err = s.eachWebhook(ctx, admin, func(hook webhooks.Webhook) { waiting += hook.Waiting })
	return waiting, err
}

// checkWebhooks names a webhook by its id, since its URL can hold a secret.
func (s *Service) checkWebhooks(ctx context.Context, admin accounts.Actor) Check {
	result := passed(noteWebhooksFine.New())
	err := s.eachWebhook(ctx, admin, func(hook webhooks.Webhook) {
		switch {
		case hook.Paused:
			result = failed(noteWebhookPaused.New(hook.ID, hook.Waiting))
		case hook.Failures > 0:
			result = failed(noteWebhookFailing.New(hook.ID, hook.Waiting))
		}
	})
	if err != nil {
		return failed(noteNeedsStore.New())
	}
	return result
}
