package shorten

import (
	"strings"
	"time"

	"duan/internal/files/layout"
	"duan/internal/files/parse"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// Options say how a sheet becomes links.
type Options struct {
	Column   string   `help:"The column of URLs, by heading, letter or number."`
	Template string   `placeholder:"URL" help:"Build each URL from columns, such as 'https://shop.example.com/o?id={order}'. {channel} and {campaign} are filled in too. With no column in it, each row gets a link of its own."`
	Ignore   []string `placeholder:"COLUMN" help:"Columns to copy and not interpret, by heading, letter or number."`
	Header   bool     `xor:"header" help:"The first row is a header."`
	NoHeader bool     `xor:"header" help:"The first row is data."`
	Channels []string `placeholder:"NAME" help:"Make one link for each of these channels."`
	Distinct bool     `help:"Give identical rows a link each."`
	Campaign string   `placeholder:"NAME" help:"The campaign that the links belong to. In it, a customer has one link for each channel, however often the file is run."`
	IDColumn string   `name:"id-column" placeholder:"COLUMN" help:"The column of your own ids, such as customers' numbers, by heading, letter or number. Each link carries its row's. In a campaign, one headed like id or 客户编号 is found by itself."`
	Keep     []string `placeholder:"COLUMN" help:"Columns to keep in each link's metadata, so that a campaign can be compared by them."`
	Update   bool     `help:"Where a customer's link differs from what the sheet now gives, change that link."`
	Add      bool     `help:"Give a new link to each row that the campaign has not had before, even if its customer has one."`

	Domain    string   `placeholder:"HOST" help:"A short domain other than the default."`
	Tags      []string `aliases:"tag" placeholder:"TAG" help:"Tags for every link."`
	Expires   string   `aliases:"expires-at" placeholder:"WHEN" help:"When links stop if their row does not say: a length such as 7d, or a date."`
	MaxVisits int64    `placeholder:"N" help:"How many people get through each link. Implies --distinct."`
	Secret    bool     `help:"Use random codes of 16 characters. Implies --distinct."`
	Editable  bool     `help:"Let the links' destinations be changed later. In a campaign they always can."`

	// Uses says what each column is for, in place of Column, IDColumn, Ignore and the headings. See Inspect.
	Uses []Use `kong:"-"`

	sheet.Options     `group:"Reading the file"`
	parse.DateOptions `group:"Reading the file"`
}

// bareTemplate reports whether every row is to get a link to the same URL.
func (o *Options) bareTemplate() bool {
	return o.Template != "" && !strings.Contains(o.Template, "{")
}

func (o *Options) headerHints() *layout.HeaderHints {
	return &layout.HeaderHints{Header: o.Header, NoHeader: o.NoHeader, Template: o.Template != "", BareTemplate: o.bareTemplate()}
}

// LinkForEachRow reports whether identical rows get a link each.
func (o *Options) LinkForEachRow() bool {
	return o.Distinct || o.Secret || o.MaxVisits > 0 || o.bareTemplate()
}

// clean checks the options, and puts their texts in the form that links have.
func (o *Options) clean(now time.Time) (err error) {
	if o.Header && o.NoHeader {
		return errHeaderAndNoHeader.New()
	}
	if o.Template != "" && o.Column != "" {
		return errColumnAndTemplate.New()
	}
	if _, err := link.CleanText("campaign", o.Campaign, link.MaxLabel); err != nil {
		return err
	}
	if o.Update && o.campaign() == "" {
		return errUpdateWithoutCampaign.New().In("campaign")
	}
	if o.Channels, err = link.CleanTags(o.Channels); err != nil {
		return errBadChannels.New(link.MaxTags, link.MaxLabel).In("channels")
	}
	if o.Tags, err = link.CleanTags(o.Tags); err != nil {
		return err
	}
	if o.MaxVisits < 0 {
		return errNegativeMaxVisitsOption.New()
	}
	expiry, err := link.ParseExpiry(o.Expires, now)
	if expiry.Year() > 9000 {
		return errExpiryTooFar.New().In("expiresAt")
	}
	// Only the dashboard refuses this: a command may be run again after its links have expired, to list them.
	if o.Uses != nil && !expiry.IsZero() && !expiry.After(now) {
		return errRowExpiryPast.New().In("expiresAt")
	}
	return err
}

// campaign returns the name that links carry. The options must be clean.
func (o *Options) campaign() string {
	name, _ := link.CleanText("campaign", o.Campaign, link.MaxLabel)
	return name
}

// linksOfRow returns how many links each row gets.
func (o *Options) linksOfRow() int { return max(len(o.Channels), 1) }
