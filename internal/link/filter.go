package link

import (
	"net/url"
	"strconv"
	"strings"
)

// Filter narrows a list of links. Empty fields match every link.
type Filter struct {
	Search     string  `query:"q" maxLength:"500" doc:"Words to find in the code, destination, title, tags, channel, campaign or external id, in any case."`
	Tag        string  `query:"tag" doc:"Repeat it for links that have all of several tags."`
	Channel    string  `query:"channel"`
	LongURL    string  `query:"longURL" doc:"A whole destination."`
	Status     Status  `query:"status" enum:"active,scheduled,disabled,banned,expired,used-up,deleted"`
	Campaign   string  `query:"campaign"`
	ExternalID string  `query:"externalID"`
	Clicked    Clicked `query:"clicked" enum:"true,false" doc:"Whether a person has clicked the link, here or before it was imported."`
	Whose

	// also holds the further values of filters that were sent more than once.
	also []Filter
}

// Whose is the filters on who has a link.
type Whose struct {
	Owner string `query:"owner" doc:"A user's name. Members can name only themselves. From an admin, * is everyone."`
	Team  string `query:"team" doc:"One of your teams. Without this or owner, a member gets their own links."`
}

// AllOwners is the Whose.Owner by which an admin means every user and team.
const AllOwners = "*"

// OwnerFilter returns the Whose.Owner that means an owner. That is the name, unless the
// owner has been removed: the name can then be given to another, and the id cannot.
func OwnerFilter(name string, removedID Owner) string {
	if removedID == 0 {
		return name
	}
	return strconv.FormatInt(int64(removedID), 10)
}

// ReadWhose returns those filters in a URL's query.
func ReadWhose(query url.Values) Whose { return nthWhose(query, 0) }

func nthWhose(query url.Values, n int) Whose {
	return Whose{Owner: nthValue(query["owner"], n), Team: nthValue(query["team"], n)}
}

// Clicked is the filter on whether people have clicked a link. Empty is either.
type Clicked string

// The values of Clicked.
const (
	WasClicked Clicked = "true"
	NotClicked Clicked = "false"
)

// Check refuses any other value.
func (c Clicked) Check() error {
	if c != "" && c != WasClicked && c != NotClicked {
		return errBadClicked.New().In("clicked")
	}
	return nil
}

// Matches reports whether a link with so many clicks passes.
func (c Clicked) Matches(clicks int64) bool { return c == "" || (c == WasClicked) == (clicks > 0) }

// MaxRepeats is how often one filter may be sent.
const MaxRepeats = MaxTags

// ReadFilter returns the filter that a URL's query describes.
func ReadFilter(query url.Values) (Filter, error) {
	var parts []Filter
	for {
		n := len(parts)
		part := Filter{
			Search:     nthValue(query["q"], n),
			Tag:        nthValue(query["tag"], n),
			Channel:    nthValue(query["channel"], n),
			LongURL:    nthValue(query["longURL"], n),
			Status:     Status(nthValue(query["status"], n)),
			Campaign:   nthValue(query["campaign"], n),
			ExternalID: nthValue(query["externalID"], n),
			Clicked:    Clicked(nthValue(query["clicked"], n)),
			Whose:      nthWhose(query, n),
		}
		if part.IsZero() {
			break
		}
		if n == MaxRepeats {
			return Filter{}, errTooManyFilters.New(MaxRepeats)
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		return Filter{}, nil
	}
	first := parts[0]
	first.also = parts[1:]
	return first, nil
}

// nthValue counts only the values that are not blank, and returns "" past the last.
func nthValue(values []string, n int) string {
	for _, value := range values {
		value = strings.TrimSpace(value)
		if value == "" {
			continue
		}
		if n == 0 {
			return value
		}
		n--
	}
	return ""
}

// Parts returns filters with one value in each field. A link must match them all.
func (f Filter) Parts() []Filter {
	first := f
	first.also = nil
	return append([]Filter{first}, f.also...)
}

// IsZero reports whether f matches every link.
func (f Filter) IsZero() bool {
	return f.OnlyGroups() && f.Channel == "" && f.Campaign == "" && f.Whose == Whose{}
}

// OnlyGroups reports whether f names at most an owner or a team, a campaign and a channel.
// A link never changes those, so the store keeps sums of clicks for them.
func (f Filter) OnlyGroups() bool {
	return f.Search == "" && f.Tag == "" && f.LongURL == "" && f.Status == "" &&
		f.ExternalID == "" && f.Clicked == "" && len(f.also) == 0
}
