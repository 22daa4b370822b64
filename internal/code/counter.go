package code

import "context"

// counter makes codes from leased numbers.
type counter struct {
	numbers *segments
	numerals
}

// NewCounter returns the default generator: a counter, scrambled to 7 base62
// characters.
func NewCounter(secret Secret, leaser Leaser) Generator {
	return &counter{
		numbers:  &segments{leaser: leaser, stripe: Stripe{Step: 1}, size: 10000},
		numerals: numerals{radix: len(Base62), length: 7, scrambler: secret.Scrambler(len(Base62))},
	}
}

func (c *counter) Next(ctx context.Context, _ Want) (string, error) {
	n, err := c.numbers.next(ctx)
	digits := c.digits(n)
	for i, d := range digits {
		digits[i] = Base62[d]
	}
	return string(digits), err
}

func (c *counter) Close(ctx context.Context) error { return c.numbers.close(ctx, 0) }
