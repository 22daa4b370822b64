package banlist

import (
	"strconv"
	"strings"

	"duan/internal/lib/fault"
	"duan/internal/link"
)

// Target is what a ban applies to, in normal form: a letter for its kind, a
// colon, and a value. A ban is stored under its target.
type Target string

// TargetKind is the letter that a Target starts with.
type TargetKind byte

// The kinds of target.
const (
	ByHost   TargetKind = 'h'
	ByPrefix TargetKind = 'p'
	ByCode   TargetKind = 'c'
	ByOwner  TargetKind = 'o'
)

// maxPrefix keeps a target within what a record's name may be.
const maxPrefix = 500

func newTarget(kind TargetKind, value string) Target { return Target(string(kind) + ":" + value) }

// Kind returns the kind of a target.
func (t Target) Kind() TargetKind { return TargetKind(t[0]) }

// Value returns a target less its kind.
func (t Target) Value() string { return string(t[2:]) }

// HostTarget returns the target for a host and its subdomains.
func HostTarget(host string) (Target, error) {
	host = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(host), "*"), ".")
	if strings.Count(host, ":") > 1 && !strings.HasPrefix(host, "[") && !strings.Contains(host, "/") {
		host = "[" + host + "]"
	}
	clean, err := link.CleanHost(host)
	if err != nil {
		return "", errBadBanHost.New(fault.Explain(err)).In("host")
	}
	return newTarget(ByHost, normalHost(clean)), nil
}

// PrefixTarget returns the target for the URLs that start with prefix.
func PrefixTarget(prefix string, schemes link.Schemes) (Target, error) {
	clean, err := link.CleanURL(prefix, schemes)
	if err != nil {
		return "", fault.Explain(err).In("url")
	}
	normal := normalURL(clean)
	if len(normal) > maxPrefix {
		return "", errBanPrefixTooLong.New(maxPrefix).In("url")
	}
	return newTarget(ByPrefix, normal), nil
}

// ShortenPrefix returns the narrowest prefix that PrefixTarget takes and that
// covers a clean URL, less its fragment. The query stays, since on many sites it
// alone tells one page from another. The cut is made in the normal form, or dot
// segments after it could lead the link out from under its ban.
func ShortenPrefix(clean string) string {
	clean, _, _ = strings.Cut(clean, "#")
	normal := normalURL(clean)
	if len(normal) > maxPrefix {
		// Half an escape, or dots that now end a segment, would read as something else.
		normal = normal[:maxPrefix]
		if escape := strings.LastIndexByte(normal, '%'); escape >= maxPrefix-2 {
			normal = normal[:escape]
		}
		normal = strings.TrimRight(normal, ".")
	}
	if split(clean).Host == "" {
		return normal
	}
	return "https://" + normal
}

// CodeTarget returns the target for one link.
func CodeTarget(ref link.Ref) Target { return newTarget(ByCode, ref.Domain+"/"+ref.Code) }

// OwnerTarget returns the target for a user's links.
func OwnerTarget(owner link.Owner) Target {
	return newTarget(ByOwner, strconv.FormatInt(int64(owner), 10))
}

// site returns the part of a normal URL that every prefix of it shares: its host,
// or its scheme.
func site(normal string) string {
	if strings.HasPrefix(normal, "[") {
		return normal[:strings.IndexByte(normal, ']')+1]
	}
	if end := strings.IndexAny(normal, ":/"); end >= 0 {
		return normal[:end]
	}
	return normal
}
