package sessions

import (
	"context"
	"encoding/json"
	"time"

	"duan/internal/link"
)

// challengeLifetime is how long after the password a code may come.
const challengeLifetime = 10 * time.Minute

var challengePurpose = []byte("challenge")

// CodeNeeded is SignIn's answer to the right password of a user who has two-factor sign-in.
type CodeNeeded struct {
	// Challenge is to be passed to SignInWithCode.
	Challenge string
}

func (*CodeNeeded) Error() string { return "a code is needed too" }

// challenge shows that a password was right. The browser keeps it, sealed.
type challenge struct {
	User link.Owner `json:"user"`
	// Password stands for the password's hash, so that a change ends the challenge.
	Password secretHash `json:"password"`
	Expires  time.Time  `json:"expires"`
}

func (s *Service) askForCode(user link.Owner, passwordHash string) error {
	plain, err := json.Marshal(challenge{User: user, Password: hashSecret(passwordHash), Expires: s.now().Add(challengeLifetime)})
	if err != nil {
		return err
	}
	return &CodeNeeded{Challenge: s.sealer.Seal(plain, challengePurpose)}
}

// SignInWithCode returns the token of a new session, or ErrSignedOut if the password must be given again.
func (s *Service) SignInWithCode(ctx context.Context, sealed, code string) (_ string, err error) {
	var c challenge
	plain, err := s.sealer.Open(sealed, challengePurpose)
	if err != nil || json.Unmarshal(plain, &c) != nil || s.now().After(c.Expires) {
		return "", ErrSignedOut
	}
	defer func() { s.noteSignIn(ctx, c.User, "by password and code", err) }()
	if err := s.checkCode(ctx, c.User, code); err != nil {
		return "", err
	}
	return s.begin(ctx, c.User, func(r *signInRecord, session *ticket) error {
		if hashSecret(r.PasswordHash) != c.Password {
			return ErrSignedOut
		}
		session.Key = r.PasswordKey
		return nil
	})
}
