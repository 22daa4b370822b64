package layout

import (
	"strings"

	"duan/internal/files/parse"
)

// Field is what a column means.
type Field string

// The fields of a sheet to shorten.
const (
	URL      Field = "url"
	Alias    Field = "alias"
	Channel  Field = "channel"
	Title    Field = "title"
	Tags     Field = "tags"
	Expires  Field = "expires"
	ShortURL Field = "short URL"
	// ExternalID has no heading of its own in such a sheet: the user names its column.
	ExternalID Field = "externalID"
)

// Headings maps each heading's key to its field.
type Headings map[string]Field

// With adds headings for a field. keys are separated by spaces.
func (h Headings) With(f Field, keys string) Headings {
	for key := range strings.FieldsSeq(keys) {
		h[key] = f
	}
	return h
}

const (
	destinationKeys = "url longurl longlink originalurl originallink destination destinationurl target targeturl " +
		"长链接 长网址 原链接 原始链接 原网址 目标链接 目标网址 長連結 長鏈接 長網址 原連結 原始連結 原網址 原始網址 目標連結 目標網址"
	// ShortKeys are the headings of a column of short links.
	ShortKeys = "shorturl shortlink shortenedurl bitlink 短链 短链接 短网址 短連結 短鏈接 短網址"
)

// CommonHeadings returns those that both a sheet to shorten and a file to import can have.
func CommonHeadings() Headings {
	return Headings{}.With(URL, destinationKeys).
		With(Channel, "channel 渠道 管道 通路").
		With(Title, "title 标题 標題").
		With(Tags, "tags tag 标签 標籤").
		With(Expires, "expires expiresat expiry expirydate expiration expirationdate expirein validuntil "+
			"过期时间 过期日期 到期时间 到期日 到期日期 有效期 有效期至 過期時間 過期日期 到期時間")
}

var bulkHeadings = CommonHeadings().With(Alias, "alias 别名 別名").With(ShortURL, ShortKeys).
	With(URL, "urls link links website homepage 链接 网址 链接地址 連結 鏈接 網址")

// FieldOf also takes headings such as "Order URL" for destinations.
func FieldOf(heading string) Field {
	key := parse.HeadingKey(heading)
	if f, known := bulkHeadings[key]; known {
		return f
	} else if strings.HasPrefix(key, "shorturl") {
		return ShortURL
	}
	for _, suffix := range []string{"url", "link", "链接", "网址", "連結", "網址"} {
		if strings.HasSuffix(key, suffix) && len(heading) < 40 && !strings.Contains(heading, "/") {
			return URL
		}
	}
	return ""
}

// idHeadings name a column of customers' ids. The earlier is the likelier.
var idHeadings = strings.Fields("externalid customerid customerno customernumber clientid memberid membernumber " +
	"contactid subscriberid userid 客户编号 客戶編號 客户id 客戶id 客户号 客戶號 顾客编号 顧客編號 " +
	"会员编号 會員編號 会员号 會員號 会员id 會員id 用户编号 用戶編號 用户id 用戶id id 编号 編號")

// GuessIDs returns the column whose heading says that it holds customers' ids, or -1.
func (l *Layout) GuessIDs() int {
	for _, key := range idHeadings {
		for column, cell := range l.Header.Cells {
			if !l.Ignored[column] && parse.HeadingKey(cell.Text) == key {
				return column
			}
		}
	}
	return -1
}
