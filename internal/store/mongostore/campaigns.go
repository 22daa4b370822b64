package mongostore

import "duan/internal/store"

// termsOf returns all that a link is found by in the index of tags.
func termsOf(r *store.Row) []string {
	if r.Campaign == "" {
		return r.Terms()
	}
	return append(r.Terms(), store.CampaignTerm(r.Campaign))
}
