package shlink

import (
	"slices"
	"strings"

	"duan/internal/link"
)

// Shlink tidies some input that duan's own API would refuse or keep as it is.

func tidyTitle(title string) string {
	title, _ = link.FitText(title, link.MaxTitle)
	return title
}

// tidySlug follows Shlink with multi-segment slugs, since duan's codes can have slashes.
func tidySlug(slug string) string {
	if tidy := strings.Trim(strings.ReplaceAll(strings.TrimSpace(slug), " ", "-"), "/"); tidy != "" {
		return tidy
	}
	return slug
}

func foldTag(tag string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(tag)), " ", "-")
}

// foldTags leaves alone the tags that a link has already, which a form sends back with every edit.
func foldTags(sent, existing []string) []string {
	folded := slices.Clone(sent)
	for i, tag := range sent {
		if !slices.Contains(existing, tag) {
			folded[i] = foldTag(tag)
		}
	}
	return folded
}
