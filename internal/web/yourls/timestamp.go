package yourls

import (
	"context"
	"crypto/md5"  //nolint:gosec // YOURLS's clients sign with it.
	"crypto/sha1" //nolint:gosec // The same.
	"crypto/sha256"
	"crypto/sha512"
	"crypto/subtle"
	"encoding/hex"
	"hash"
	"net/netip"
	"strconv"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/service/accounts"
)

// signatureLife is how far a timestamp may be from now, as in YOURLS.
const signatureLife = 12 * time.Hour

// hashesBySize tells a signature's hash by its size, since the default has changed between releases of YOURLS.
var hashesBySize = map[int]func() hash.Hash{
	md5.Size: md5.New, sha1.Size: sha1.New, sha256.Size: sha256.New, sha512.Size384: sha512.New384, sha512.Size: sha512.New,
}

// identifyTimestamped takes the hash of a timestamp and a key, joined in either order.
func (a *API) identifyTimestamped(ctx context.Context, signature, timestamp string, from netip.Addr) (accounts.Actor, error) {
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() >= signatureLife {
		return accounts.Actor{}, errStaleTimestamp.New()
	}
	sum, err := hex.DecodeString(signature)
	newHash := hashesBySize[len(sum)]
	if err != nil || newHash == nil {
		return accounts.Actor{}, errTimestamp.New()
	}
	hashesTo := func(text string) bool {
		h := newHash()
		h.Write([]byte(text))
		return subtle.ConstantTimeCompare(h.Sum(nil), sum) == 1
	}
	signedBy := func(key string) bool { return hashesTo(timestamp+key) || hashesTo(key+timestamp) }
	actor, err := a.services.Keys.AuthenticateSignature(ctx, signature, signedBy, from)
	if fault.Is(err, fault.Unauthorized) {
		return actor, errTimestamp.New()
	}
	return actor, err
}
