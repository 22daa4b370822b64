package tally

import "strings"

// BotKind says why a visit is not counted as a person's. Its values are stored.
type BotKind string

// The kinds.
const (
	// Preview draws a link's card in a chat or a feed.
	Preview BotKind = "preview"
	// Robot says itself that it is a program.
	Robot BotKind = "robot"
	// Scanner passes itself off as a browser, as mail gateways and carriers' filters do.
	Scanner BotKind = "scanner"
	// Ignored came from a network that the operator does not want counted.
	Ignored BotKind = "ignored"
	// UnknownBot is shown for a visit from before kinds were told apart.
	UnknownBot BotKind = "unknown"
)

// Sign is what gave a scanner away. Its values are stored.
type Sign string

// The signs.
const (
	FromMailFilter Sign = "mail-filter"
	FromDataCentre Sign = "data-centre"
	MissingHeaders Sign = "headers"
	Sweep          Sign = "sweep"
)

// Bot is what is known of a visit that is not a person's. Only a Scanner has a Sign.
type Bot struct {
	Kind BotKind
	Sign Sign
}

// Name returns the name of the share of Bots that counts such visits.
func (b Bot) Name() string {
	if b.Sign == "" {
		return string(b.Kind)
	}
	return string(b.Kind) + separator + string(b.Sign)
}

// BotNamed is the reverse of Name.
func BotNamed(name string) Bot {
	kind, sign, _ := strings.Cut(name, separator)
	return Bot{Kind: BotKind(kind), Sign: Sign(sign)}
}

// Scanners returns that part of the tally's bots.
func (t Tally) Scanners() (visits int64) {
	for _, s := range t.Of(Bots) {
		if BotNamed(s.Name).Kind == Scanner {
			visits += s.Clicks
		}
	}
	return visits
}
