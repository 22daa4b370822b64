package codes

import "context"

// gallopAfter is the number of clashes from which a counter takes ever longer
// jumps, so that it soon clears a run of taken codes, such as an import's.
const gallopAfter = 4

// jump returns how many numbered codes to pass over before the next try.
func (w Want) jump() int {
	if w.Clashes < gallopAfter {
		return 0
	}
	return 1 << min(w.Clashes-gallopAfter, 30)
}

// counter makes codes from leased numbers.
type counter struct {
	numbers *segments
	numerals
	shape
}

func (c *counter) Next(ctx context.Context, want Want) (string, error) {
	if jump := want.jump(); jump > 0 {
		c.numbers.skip(uint64(jump))
	}
	n, err := c.numbers.next(ctx)
	if err != nil {
		return "", err
	}
	return c.spell(c.digits(n)), nil
}

func (c *counter) Close(ctx context.Context) error { return c.release(ctx, 0) }

func (c *counter) release(ctx context.Context, unused int) error {
	return c.numbers.close(ctx, uint64(unused))
}
