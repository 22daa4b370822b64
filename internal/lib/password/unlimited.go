package password

import "context"

// Unlimited is the Tries of someone who sets a password, and guesses none.
type Unlimited struct{}

// Allow implements Tries.
func (Unlimited) Allow(context.Context) error { return nil }

// Wrong implements Tries.
func (Unlimited) Wrong(context.Context) {}
