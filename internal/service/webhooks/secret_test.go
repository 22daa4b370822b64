package webhooks

import (
	"strings"
	"testing"
	"time"
)

func TestAReplacedSecretSignsForADay(t *testing.T) {
	until := time.Unix(1_800_000_000, 0)
	h := hook{Secret: "whsec_bmV3", OldSecret: "whsec_b2xk", OldSecretUntil: until}
	before, _ := h.signatures(&Delivery{Time: until.Add(-time.Second)}, nil)
	after, _ := h.signatures(&Delivery{Time: until}, nil)
	if strings.Count(before, "v1,") != 2 || strings.Count(after, "v1,") != 1 {
		t.Errorf("the signatures are %q, and then %q", before, after)
	}
}
