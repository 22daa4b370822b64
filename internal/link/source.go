package link

import "net/url"

// WithSource returns a short URL whose visits are counted under a source, such as a poster's
// name. With no source it returns the URL as it is.
func WithSource(shortURL, source string) (string, error) {
	source, err := CleanText("source", source, MaxLabel)
	if source == "" || err != nil {
		return shortURL, err
	}
	return shortURL + "?utm_source=" + url.QueryEscape(source), nil
}
