package link

import (
	"strings"

	"duan/internal/lib/fault"
)

// Limits on a card: on its texts in characters, and on its image's URL in bytes.
const (
	MaxCardTitle       = 200
	MaxCardDescription = 500
	MaxCardImage       = 2 << 10
)

// Card is what chats and social networks show of a link.
type Card struct {
	Title       string `json:"title,omitempty" doc:"Up to 200 characters."`
	Description string `json:"description,omitempty" doc:"Up to 500 characters."`
	Image       string `json:"image,omitempty" doc:"An http or https URL of up to 2 KiB, which duan never fetches."`
}

func (c Card) clean() (_ Card, err error) {
	if c.Title, err = CleanText("card.title", c.Title, MaxCardTitle); err != nil {
		return Card{}, err
	}
	if c.Description, err = CleanText("card.description", c.Description, MaxCardDescription); err != nil {
		return Card{}, err
	}
	if c.Image = strings.TrimSpace(c.Image); c.Image == "" {
		return c, nil
	}
	c.Image, err = CleanURL(c.Image, Schemes{"http", "https"})
	if err == nil && len(c.Image) > MaxCardImage {
		err = errURLTooLong.New(MaxCardImage >> 10)
	}
	if err != nil {
		why := fault.Explain(err)
		return Card{}, errBadCardImage.New(why).Like(why).In("card.image")
	}
	return c, nil
}
