package webhooks

import (
	"context"
	"slices"
	"time"

	"duan/internal/service/accounts"
	"duan/internal/store/audit"
)

const (
	// Admins and members have separate limits, so that members cannot use up the admins'.
	maxOfAdmins    = 20
	maxOfMembers   = 100
	maxOfOneMember = 5
	// MaxWebhooks is the most that there can be.
	MaxWebhooks = maxOfAdmins + maxOfMembers
)

// readerOf returns a webhook's owner with the rights that they have now, and false once it has
// ended: they have been removed, or are no longer in its team. A promotion widens no webhook.
func (s *Service) readerOf(h *hook) (accounts.Actor, bool) {
	if h.Owner == 0 {
		return accounts.Actor{Role: accounts.Admin, Scope: accounts.Read}, true
	}
	reader := s.accounts.ActorOf(h.Owner, accounts.Read)
	if h.ByMember {
		reader.Role = accounts.Member
	}
	reader.Team = h.Team
	return reader, reader.ID != 0 && (h.Team == 0 || reader.RoleIn(h.Team) != "")
}

// hasAdminRights reports whether a webhook may get reports and reach private networks.
func (s *Service) hasAdminRights(h *hook) bool {
	reader, _ := s.readerOf(h)
	return reader.Role == accounts.Admin
}

// mayManage reports whether an actor may see and change a webhook.
func (s *Service) mayManage(actor accounts.Actor, h *hook) bool {
	_, active := s.readerOf(h)
	switch {
	case !active:
		return false
	case actor.Role == accounts.Admin:
		return true
	case s.hasAdminRights(h):
		return false
	case h.Team == 0:
		// A team's key does not see what is its user's own.
		return h.Owner == actor.ID && actor.Sees(h.Owner)
	}
	role := actor.RoleIn(h.Team)
	return role == accounts.Editor || role == accounts.Viewer && h.Owner == actor.ID
}

// managedBy returns the webhooks that an actor may see and change.
func (s *Service) managedBy(ctx context.Context, actor accounts.Actor) ([]hook, error) {
	if err := actor.May(accounts.Full); err != nil {
		return nil, err
	}
	hooks, err := loadHooks(ctx, s.records)
	return slices.DeleteFunc(hooks, func(h hook) bool { return !s.mayManage(actor, &h) }), err
}

// checkRoom returns an error if one more webhook would pass a limit.
func checkRoom(hooks []hook, added *hook) error {
	alike, own := 0, 0
	for _, h := range hooks {
		if h.ByMember != added.ByMember {
			continue
		}
		alike++
		if h.Owner == added.Owner {
			own++
		}
	}
	switch {
	case !added.ByMember && alike >= maxOfAdmins:
		return errTooManyWebhooks.New(maxOfAdmins)
	case added.ByMember && own >= maxOfOneMember:
		return errTooManyWebhooks.New(maxOfOneMember)
	case added.ByMember && alike >= maxOfMembers:
		return errMembersWebhooksFull.New(maxOfMembers)
	}
	return nil
}

// removeEnded removes the webhooks that have ended. It spares new ones, since this node
// may not yet know their owner.
func (s *Service) removeEnded(ctx context.Context) error {
	for _, h := range s.registry.all() {
		if _, active := s.readerOf(&h); active || s.now().Sub(h.CreatedAt) < time.Minute {
			continue
		}
		if err := s.removeHook(ctx, h.ID); err != nil {
			return err
		}
		s.audit.Note(ctx, audit.Entry{User: "duan", Action: "webhook.remove", Target: h.ID, Detail: "its owner's access ended"})
	}
	return nil
}
