package sessions

import (
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"duan/internal/lib/seal"
)

func TestTurningOnTwoFactorEndsTheOtherWaysInWithoutACode(t *testing.T) {
	n, ctx := newNode(t), t.Context()
	var err error
	n.sealer, err = seal.New([32]byte{})
	must(t, err)
	before := n.gainAccess(admin, "admin")
	token, err := n.SignIn(ctx, "admin", somePassword, somewhere)
	must(t, err)
	current, err := n.Resume(ctx, token)
	must(t, err)
	factor, err := n.TwoFactorOf(ctx, current, "")
	must(t, err)
	code, err := totp.GenerateCode(factor.Secret, time.Now())
	must(t, err)
	_, err = n.TurnOnTwoFactor(ctx, current, factor.Offer, code)
	must(t, err)
	n.wantWaysIn(before, "")
}
