//go:build !linux || 386

package port

func (c *conn) readAndAnswer() (step, error) { return c.readPortably() }
