package links

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/node/codes"
	"duan/internal/store"
)

// cursors turns positions in a list into text and back. They are encrypted,
// because a scan can stop at another owner's link, and because a link's key
// shows how many links have been made.
type cursors struct {
	cipher.AEAD
}

func newCursors(secret codes.Secret) (cursors, error) {
	key := secret.Derive("cursor")
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return cursors{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return cursors{aead}, err
}

// seal returns a cursor that opens only with the same scope.
func (c cursors) seal(plain, scope []byte) string {
	return base64.RawURLEncoding.EncodeToString(c.Seal(nil, nil, plain, scope))
}

func (c cursors) open(cursor string, scope []byte) ([]byte, error) {
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	if err == nil {
		data, err = c.Open(nil, nil, data, scope)
	}
	if err != nil {
		return nil, fault.BadCursor()
	}
	return data, nil
}

func (c cursors) write(p store.Position) string {
	return c.seal(append(binary.BigEndian.AppendUint64(nil, uint64(p.CreatedAt.UnixMicro())), p.ID...), nil)
}

func (c cursors) read(cursor string) (store.Position, error) {
	if cursor == "" {
		return store.Position{}, nil
	}
	data, err := c.open(cursor, nil)
	if err != nil {
		return store.Position{}, err
	}
	return store.Position{CreatedAt: time.UnixMicro(int64(binary.BigEndian.Uint64(data))), ID: store.ID(data[8:])}, nil
}
