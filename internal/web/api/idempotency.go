package api

import (
	"fmt"
	"strings"

	"duan/internal/link"
)

// KeyHeader is the header that stands for the field idempotencyKey.
type KeyHeader struct {
	IdempotencyKey string `header:"Idempotency-Key" doc:"As the field idempotencyKey. In a batch, each link without a key gets this one and its place."`
}

// key accepts the quotes that the header's IETF draft puts round a key.
func (h KeyHeader) key() string {
	key := h.IdempotencyKey
	if len(key) > 1 && strings.HasPrefix(key, `"`) && strings.HasSuffix(key, `"`) {
		return key[1 : len(key)-1]
	}
	return key
}

func (h KeyHeader) applyTo(request *link.Request) error {
	key := h.key()
	if key == "" {
		return nil
	}
	if request.IdempotencyKey != "" && request.IdempotencyKey != key {
		return errTwoIdempotencyKeys.New().In("idempotencyKey")
	}
	request.IdempotencyKey = key
	return nil
}

func (h KeyHeader) applyToBatch(requests []link.Request) {
	key := h.key()
	for i := range requests {
		if key != "" && requests[i].IdempotencyKey == "" {
			requests[i].IdempotencyKey = fmt.Sprintf("%s#%d", key, i)
		}
	}
}
