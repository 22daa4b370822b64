package store

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"
)

// The index of tags also finds links by campaign and by external id, so those
// need no index over all links. Its entries are called terms. A tag has no control
// character, and every other term starts with one.
const (
	campaignTerm   = "\x01"
	externalIDTerm = "\x02"
	partTerm       = "\x03"
)

// hashedTerm is short, and part of the stored format.
func hashedTerm(kind, text string) string {
	sum := sha256.Sum256([]byte(text))
	return kind + base64.RawURLEncoding.EncodeToString(sum[:6])
}

// CampaignTerm returns the term of a campaign's links, which never changes.
func CampaignTerm(name string) string { return hashedTerm(campaignTerm, name) }

// ExternalIDTerm returns the term of a customer's links.
func ExternalIDTerm(externalID string) string { return hashedTerm(externalIDTerm, externalID) }

// Term returns a term for the links of a part, for a store that counts them in that index.
func (k PartKey) Term() string { return hashedTerm(partTerm, string(k.Subject())) }

// Terms returns the row's terms that an update can change: its tags and its external id.
func (r *Row) Terms() []string {
	if r.ExternalID == "" {
		return slices.Clip(r.Tags)
	}
	return append(slices.Clip(r.Tags), ExternalIDTerm(r.ExternalID))
}

// Term returns the term that q selects by, or "" if it uses another index.
func (q *Query) Term() string {
	switch {
	case q.Campaign != "":
		return CampaignTerm(q.Campaign)
	case q.ExternalID != "":
		return ExternalIDTerm(q.ExternalID)
	}
	return q.Tag
}
