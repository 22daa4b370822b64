package linkpages

import (
	"net/url"
	"slices"
	"strings"

	"duan/internal/link"
	"duan/internal/web/form"
)

// utmFields are named as the parameters that they add.
var utmFields = []string{"utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content"}

// UTMFields returns a field for each UTM parameter.
func (rq *request) UTMFields() []form.Field {
	fields := make([]form.Field, len(utmFields))
	for i, name := range utmFields {
		fields[i] = rq.Field(name, "text", name)
	}
	return fields
}

// ShowsUTM reports whether the page must have those fields unfolded.
func (rq *request) ShowsUTM() bool { return rq.Typed(utmFields...) }

func (rq *request) utmQuery() string {
	var pairs []string
	for _, name := range utmFields {
		if value := rq.Text(name); value != "" {
			pairs = append(pairs, name+"="+url.QueryEscape(value))
		}
	}
	return strings.Join(pairs, "&")
}

// addUTM adds the form's UTM parameters to those destinations that are web pages.
func (rq *request) addUTM(longURL *string, rules *link.Rules, fallbackURL *string) error {
	query := rq.utmQuery()
	if query == "" {
		return nil
	}
	*rules = slices.Clone(*rules)
	destinations := []*string{longURL, fallbackURL}
	for i := range *rules {
		destinations = append(destinations, &(*rules)[i].LongURL)
	}
	schemes := rq.App.Links.Describe().Schemes
	if _, err := link.CleanURL(*longURL, schemes); err != nil {
		return err
	}
	added := false
	for _, destination := range destinations {
		// One that is no URL is left for the service to refuse.
		if clean, err := link.CleanURL(*destination, schemes); err == nil && link.IsWeb(clean) {
			*destination = link.WithQuery(rq.withoutTypedUTM(clean), query)
			added = true
		}
	}
	if !added {
		return errUTMNeedsWeb.New().In(utmFields[0])
	}
	return nil
}

// withoutTypedUTM removes the parameters that the form gives anew, and changes nothing else.
func (rq *request) withoutTypedUTM(clean string) string {
	query := link.QueryOf(clean)
	kept := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(utmFields, name) && rq.Text(name) != ""
	})
	return strings.Replace(clean, "?"+query, "?"+strings.Join(kept, "&"), 1)
}
