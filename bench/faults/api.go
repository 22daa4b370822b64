package main

import (
	"strconv"
	"strings"
	"time"
)

// These are the API's bodies, with the fields that a run uses. They are not the
// server's own types, so that a run sees duan only from outside.

type newLink struct {
	LongURL string `json:"longURL"`
	// ExternalID is different in each request, and so ties a stored link to it.
	ExternalID     string    `json:"externalID,omitempty"`
	Alias          string    `json:"alias,omitempty"`
	IdempotencyKey string    `json:"idempotencyKey,omitempty"`
	Reuse          *bool     `json:"reuse,omitempty"`
	MaxVisits      int       `json:"maxVisits,omitempty"`
	Campaign       string    `json:"campaign,omitempty"`
	Channel        string    `json:"channel,omitempty"`
	Tags           []string  `json:"tags,omitempty"`
	StartsAt       time.Time `json:"startsAt,omitzero"`
	FallbackURL    string    `json:"fallbackURL,omitempty"`
}

type linkView struct {
	Code       string `json:"code"`
	LongURL    string `json:"longURL"`
	ExternalID string `json:"externalID"`
	Status     string `json:"status"`
	Campaign   string `json:"campaign"`
	Channel    string `json:"channel"`
	Clicks     int    `json:"clicks"`
	MaxVisits  int    `json:"maxVisits"`
	UsedVisits int    `json:"usedVisits"`
}

type linkPage struct {
	Links []linkView `json:"links"`
	Next  string     `json:"next"`
}

type batch struct {
	Links []newLink `json:"links"`
}

type problem struct {
	Status int `json:"status"`
}

type batchResults struct {
	Results []struct {
		Link  *linkView `json:"link"`
		Error problem   `json:"error"`
	} `json:"results"`
}

// setting is all that an edit sets.
type setting struct {
	LongURL  string `json:"longURL"`
	Disabled bool   `json:"disabled"`
}

type editMany struct {
	Where struct {
		Tag string `json:"tag"`
	} `json:"where"`
	Set setting `json:"set"`
}

type editManyResult struct {
	Failed int    `json:"failed"`
	Next   string `json:"next"`
}

type mending struct {
	Campaign string      `json:"campaign"`
	Update   bool        `json:"update"`
	Links    []mendedRow `json:"links"`
}

type mendedRow struct {
	newLink
	Keys []string `json:"keys"`
}

type mendResults struct {
	Results []struct {
		ShortURL string  `json:"shortURL"`
		Error    problem `json:"error"`
	} `json:"results"`
}

// oneLinkByCode is the body of a ban or an erasure.
type oneLinkByCode struct {
	Code string `json:"code"`
}

type apiKey struct {
	ID    string `json:"id,omitempty"`
	Key   string `json:"key,omitempty"`
	Name  string `json:"name"`
	Scope string `json:"scope"`
}

type keptClick struct {
	ID   string `json:"id"`
	Code string `json:"code"`
	// Source is the referrer's host, which is different in each visit.
	Source  string `json:"source"`
	Browser string `json:"browser"`
	Bot     bool   `json:"bot"`
}

type clickPage struct {
	Clicks []keptClick `json:"clicks"`
	Next   string      `json:"next"`
	More   bool        `json:"more"`
}

type figures struct {
	Links        int `json:"links"`
	ClickedLinks int `json:"clickedLinks"`
	Clicks       int `json:"clicks"`
}

type conversion struct {
	ID         string    `json:"id"`
	Code       string    `json:"code,omitempty"`
	ExternalID string    `json:"externalID,omitempty"`
	Amount     string    `json:"amount"`
	Currency   string    `json:"currency"`
	Time       time.Time `json:"time,omitzero"`
	Credited   bool      `json:"credited,omitempty"`
}

type conversionPage struct {
	Conversions []conversion `json:"conversions"`
	Next        string       `json:"next"`
}

type takings struct {
	Conversions int `json:"conversions"`
	Revenue     []struct {
		Amount string `json:"amount"`
	} `json:"revenue"`
}

func (t takings) dollars() (sum int) {
	for _, each := range t.Revenue {
		sum += wholeDollars(each.Amount)
	}
	return sum
}

// wholeDollars gives 0 for any other amount, which then spoils its sum.
func wholeDollars(amount string) int {
	dollars, _ := strconv.Atoi(strings.TrimSuffix(amount, ".00"))
	return dollars
}

type statistics struct {
	takings
	Clicks    int `json:"clicks"`
	Untold    int `json:"untold"`
	Bots      int `json:"bots"`
	Fallbacks int `json:"fallbacks"`
}

type campaignView struct {
	figures
	takings
	Channels []struct {
		Name string `json:"name"`
		figures
	} `json:"channels"`
}

type eventType string

const (
	linkCreated eventType = "link.created"
	linkChanged eventType = "link.changed"
	linkClicked eventType = "link.clicked"
)

type webhook struct {
	ID     string      `json:"id,omitempty"`
	URL    string      `json:"url"`
	Events []eventType `json:"events"`
}

type event struct {
	ID   string    `json:"id"`
	Code string    `json:"code"`
	Time time.Time `json:"time"`
}

type delivery struct {
	Type eventType `json:"type"`
	Data []event   `json:"data"`
}
