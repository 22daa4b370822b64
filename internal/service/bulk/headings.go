package bulk

import (
	"encoding/csv"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// field is what a column means.
type field string

// The fields of a sheet to shorten.
const (
	fieldURL     field = "url"
	fieldAlias   field = "alias"
	fieldChannel field = "channel"
	fieldTitle   field = "title"
	fieldTags    field = "tags"
	fieldExpires field = "expires"
	// fieldExternalID has no heading of its own in such a sheet: the user names its column.
	fieldExternalID field = "externalID"
)

// headingKey returns a heading without its case, spaces and punctuation.
func headingKey(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(heading))
}

// headings maps each heading's key to its field.
type headings map[string]field

func (h headings) with(f field, keys string) headings {
	for key := range strings.FieldsSeq(keys) {
		h[key] = f
	}
	return h
}

const (
	destinationKeys = "url longurl longlink originalurl originallink destination destinationurl target targeturl " +
		"长链接 长网址 原链接 原始链接 原网址 目标链接 目标网址 長連結 長鏈接 長網址 原連結 原始連結 原網址 原始網址 目標連結 目標網址"
	shortKeys = "shorturl shortlink shortenedurl bitlink 短链 短链接 短网址 短連結 短鏈接 短網址"
)

func commonHeadings() headings {
	return headings{}.with(fieldURL, destinationKeys).
		with(fieldChannel, "channel 渠道 管道 通路").
		with(fieldTitle, "title 标题 標題").
		with(fieldTags, "tags tag 标签 標籤").
		with(fieldExpires, "expires expiresat expiry expirydate expiration expirationdate expirein validuntil "+
			"过期时间 过期日期 到期时间 到期日 到期日期 有效期 有效期至 過期時間 過期日期 到期時間")
}

var bulkHeadings = commonHeadings().with(fieldAlias, "alias 别名 別名").with(fieldShortURL, shortKeys).
	with(fieldURL, "urls link links website homepage 链接 网址 链接地址 連結 鏈接 網址")

// bulkField also takes headings such as "Order URL" for destinations.
func bulkField(heading string) field {
	key := headingKey(heading)
	if f, known := bulkHeadings[key]; known {
		return f
	} else if strings.HasPrefix(key, "shorturl") {
		return fieldShortURL
	}
	for _, suffix := range []string{"url", "link", "链接", "网址", "連結", "網址"} {
		if strings.HasSuffix(key, suffix) && len(heading) < 40 && !strings.Contains(heading, "/") {
			return fieldURL
		}
	}
	return ""
}

// firstTags returns up to n different tags, so that one row cannot overload its batch.
func firstTags(tags []string, n int) (first []string) {
	for _, tag := range tags {
		if tag != "" && len(first) < n && !slices.Contains(first, tag) {
			first = append(first, tag)
		}
	}
	return first
}

// splitTags splits at commas if there are any, and otherwise at bars and semicolons.
// Tags may be quoted, as in a row of CSV or a JSON list.
func splitTags(text string) []string {
	if tags, isQuoted := splitQuotedTags(text); isQuoted {
		return tags
	}
	separators := "|;；"
	if strings.ContainsAny(text, ",，、") {
		separators = ",，、"
	}
	tags := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	for i, tag := range tags {
		tags[i] = strings.TrimSpace(tag)
	}
	return tags
}

func splitQuotedTags(text string) (tags []string, isQuoted bool) {
	if strings.HasPrefix(text, "[") && json.Unmarshal([]byte(text), &tags) == nil {
		return tags, true
	}
	if !strings.Contains(text, `"`) {
		return nil, false
	}
	for _, separator := range ",;|" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma = separator
		reader.TrimLeadingSpace = true
		if rows, err := reader.ReadAll(); err == nil {
			return slices.Concat(rows...), true
		}
	}
	return nil, false
}
