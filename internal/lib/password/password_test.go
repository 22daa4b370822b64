package password

import (
	"context"
	"errors"
	"strings"
	"testing"
)

// triesLeft is a limit on wrong passwords.
type triesLeft int

var errNoTries = errors.New("no tries are left")

func (n *triesLeft) Allow(context.Context) error {
	if *n == 0 {
		return errNoTries
	}
	return nil
}

func (n *triesLeft) Wrong(context.Context) { *n-- }

func TestOnlyTheRightPasswordPassesAndOnlyWhileTriesAreLeft(t *testing.T) {
	h, tries := NewHasher(), triesLeft(1)
	hash, err := h.Hash(t.Context(), "caf\u00e9")
	if err != nil {
		t.Fatal(err)
	}
	if right, err := h.Verify(t.Context(), hash, "cafe\u0301", &tries); !right || err != nil {
		t.Errorf("with its accent typed apart, it gives %t, %v", right, err)
	}
	if right, err := h.Verify(t.Context(), hash, "cafe", &tries); right || err != nil {
		t.Errorf("a wrong one gives %t, %v", right, err)
	}
	if right, err := h.Verify(t.Context(), hash, "caf\u00e9", &tries); right || !errors.Is(err, errNoTries) {
		t.Errorf("with no tries left, it gives %t, %v", right, err)
	}
}

func TestAHashFromElsewhereMustBeSafeToVerify(t *testing.T) {
	ending := "$c2FsdHNhbHQ$" + strings.Repeat("A", 43)
	for hash, safe := range map[string]bool{
		prefix + "m=65536,t=3,p=4" + ending:   true,
		prefix + "m=4194304,t=3,p=4" + ending: false,
		prefix + "m=65536,t=0,p=1" + ending:   false,
		prefix + "m=65536,t=3,p=4$c2FsdA$":    false,
		"$2b$10$" + strings.Repeat("a", 53):   false,
	} {
		if err := Check(hash); (err == nil) != safe {
			t.Errorf("%s gives %v", hash, err)
		}
	}
}
