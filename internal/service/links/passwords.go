package links

import (
	"context"

	"duan/internal/lib/password"
)

// maxPasswords bounds the slow hashes that one batch can ask for.
const maxPasswords = 100

// passwords hashes each different password of one call once.
type passwords struct {
	hasher *password.Hasher
	hashes map[string]string
	// verified has the outcomes of verify.
	verified map[passwordTry]bool
}

type passwordTry struct{ hash, password string }

func (p *passwords) hash(ctx context.Context, password string) (string, error) {
	if hash, known := p.hashes[password]; known || password == "" {
		return hash, nil
	}
	if len(p.hashes) == maxPasswords {
		return "", errTooManyPasswords.New(maxPasswords).In("password")
	}
	hash, err := p.hasher.Hash(ctx, password)
	if err != nil {
		return "", err
	}
	if p.hashes == nil {
		p.hashes = make(map[string]string)
	}
	p.hashes[password] = hash
	return hash, nil
}

// verify reports whether a stored hash is that of a password.
func (p *passwords) verify(ctx context.Context, hash, plain string) (bool, error) {
	try := passwordTry{hash, plain}
	if same, known := p.verified[try]; known {
		return same, nil
	}
	if len(p.verified) == maxPasswords {
		return false, errTooManyPasswords.New(maxPasswords).In("password")
	}
	same, err := p.hasher.Verify(ctx, hash, plain, password.Unlimited{})
	if err != nil {
		return false, err
	}
	if p.verified == nil {
		p.verified = make(map[passwordTry]bool)
	}
	p.verified[try] = same
	return same, nil
}
