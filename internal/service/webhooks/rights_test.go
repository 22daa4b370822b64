package webhooks

import (
	"testing"

	"duan/internal/link"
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
