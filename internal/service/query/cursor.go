package query

import (
	"encoding/binary"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/lib/seal"
	"duan/internal/node/codes"
	"duan/internal/store"
)

// cursors turns positions in a list into text and back. They are encrypted,
// because a scan can stop at another owner's link, and because a link's key
// shows how many links have been made.
type cursors struct {
	seal.Sealer
}

func newCursors(secret codes.Secret) (cursors, error) {
	sealer, err := seal.New(secret.Derive("cursor"))
	return cursors{sealer}, err
}

func (c cursors) write(p store.Position) string {
	return c.Seal(append(binary.BigEndian.AppendUint64(nil, uint64(p.CreatedAt.UnixMicro())), p.ID...), nil)
}

func (c cursors) read(cursor string) (store.Position, error) {
	if cursor == "" {
		return store.Position{}, nil
	}
	data, err := c.Open(cursor, nil)
	if err != nil {
		return store.Position{}, fault.BadCursor()
	}
	return store.Position{CreatedAt: time.UnixMicro(int64(binary.BigEndian.Uint64(data))), ID: store.ID(data[8:])}, nil
}
