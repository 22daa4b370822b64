package link

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func TestALinksOptionsHoldTheMarkOfItsStatus(t *testing.T) {
	now := time.Now()
	for _, o := range []Options{
		{Deleted: true}, {Disabled: true}, {ExpiresAt: now}, {MaxVisits: 1}, {Routing: &Routing{StartsAt: now.Add(time.Hour)}},
	} {
		l := Link{Options: o, Used: 1}
		stored, err := json.Marshal(o)
		status := l.Status(now, false)
		if err != nil || status.StoredMark() == "" || !strings.Contains(string(stored), status.StoredMark()) {
			t.Errorf("a link that is %s is stored as %s: %v", status, stored, err)
		}
	}
}
