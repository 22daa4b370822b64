package checks

import (
	"context"

	"duan/internal/service/accounts"
)

// WebhookBacklog returns how many events wait for all admins' webhooks together.
func (s *Service) WebhookBacklog(ctx context.Context, admin accounts.Actor) (waiting int64, err error) {
	hooks, err := s.config.Webhooks.OfAdmins(ctx, admin)
	for _, hook := range hooks {
		waiting += hook.Waiting
	}
	return waiting, err
}

// checkWebhooks names a webhook by its id, since its URL can hold a secret.
func (s *Service) checkWebhooks(ctx context.Context, admin accounts.Actor) Check {
	hooks, err := s.config.Webhooks.OfAdmins(ctx, admin)
	if err != nil {
		return failed(noteNeedsStore.New())
	}
	for _, hook := range hooks {
		switch {
		case hook.Paused:
			return failed(noteWebhookPaused.New(hook.ID, hook.Waiting))
		case hook.Failures > 0:
			return failed(noteWebhookFailing.New(hook.ID, hook.Waiting))
		}
	}
	return passed(noteWebhooksFine.New())
}
