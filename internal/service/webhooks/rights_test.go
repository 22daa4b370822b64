package webhooks

import (
	"testing"

	"duan/internal/link"
	"duan/internal/node/changelog"
	"duan/internal/service/accounts"
	"duan/internal/store/audit"
)

func TestMembersCannotUseUpTheAdminsWebhooks(t *testing.T) {
	var hooks []hook
	for i := range 2 * maxOfMembers {
		added := hook{ByMember: true, Owner: link.Owner(10 + i/(maxOfOneMember+1))}
		if checkRoom(hooks, &added) == nil {
			hooks = append(hooks, added)
		}
	}
	if len(hooks) != maxOfMembers || hooks[maxOfOneMember].Owner == hooks[0].Owner || checkRoom(hooks, &hook{Owner: 1}) != nil {
		t.Errorf("members have %d webhooks, or one has too many, or an admin can have none", len(hooks))
	}
}

func TestADemotedAdminsPausedWebhookKeepsADayOfEventsAndRaisesNoAlert(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	var err error
	f.accounts, err = accounts.Open(ctx, accounts.Config{
		Records: f.records, Feed: changelog.NewFeed(), Audit: audit.NewLog(f.records, f.log, f.now), Now: f.now,
	})
	f.check(err)
	member, err := f.accounts.AddUser(ctx, f.accounts.OldestAdmin(), accounts.NewUser{Name: "mei"})
	f.check(err)
	f.hook.Owner = member.ID
	_, err = f.changeProgress(ctx, f.hook, func(p *progress) error {
		p.Paused = true
		return nil
	})
	f.check(err)
	f.add(3)
	f.clock = f.clock.Add(2 * patience)
	p, err := f.dropOverdue(ctx, f.hook)
	f.check(err)
	if p.Dropped != 3 || f.Dropped.Load() != 0 {
		t.Errorf("%d events are dropped and the metric is %d, want 3 and 0", p.Dropped, f.Dropped.Load())
	}
}
