package link

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errLandingTooLong = fault.Define1[int]("landing-too-long", fault.InvalidURL,
		"this address is longer than {max} bytes")
	errLandingIsShort = fault.Define("landing-is-short", fault.InvalidURL,
		"this is a short URL of this service, and could send visitors in a circle; give the page's own address")
	errHomeIsRoot = fault.Define("home-is-root", fault.InvalidURL,
		"this is a home page of this service, and could send visitors in a circle; give another site's address")
	errUnknownDomain = fault.Define1[string]("unknown-domain", fault.InvalidField,
		"{domain:80q} is not one of this service's domains; an admin can add it with `duan domain add`")
	errExpiryOutOfRange = fault.Define("expiry-out-of-range", fault.InvalidField,
		"expiresAt must be between the years 1971 and 9000")
	errNegativeMaxVisits = fault.Define("negative-max-visits", fault.InvalidField,
		"maxVisits cannot be negative; 0 is no limit")
	errBadVisitRate         = fault.Define1[*fault.Error]("bad-visit-rate", fault.InvalidField, "visitRate: {why}")
	errBadRedirect          = fault.Define("bad-redirect", fault.InvalidField, "redirect must be 301, 302, 307 or 308")
	errForwardQueryNeedsWeb = fault.Define("forward-query-needs-web", fault.InvalidField,
		"forwardQuery works only with an http or https destination")
	errPermanentButLimited = fault.Define1[int]("permanent-but-limited", fault.InvalidField,
		"browsers remember a {status} redirect, so it cannot have an expiry, limit, rate or password; "+
			"set redirect to 302 or 307")
	errTooManyFilters = fault.Define1[int]("too-many-filters", fault.InvalidField,
		"a filter can be repeated at most {max} times")
	errBadExpiry = fault.Define1[string]("bad-expiry", fault.InvalidField,
		"{text:40q} is not an expiry: write a length such as 7d or 12h, a date such as 2030-01-31, or a "+
			"time such as 2030-01-31T18:00")
	errBadRate = fault.Define1[string]("bad-rate", fault.InvalidField,
		"{text:40q} is not a rate: write it like 100/s, 10/m or 5/h")
	errTextTooLong = fault.Define2[string, int]("text-too-long", fault.InvalidField,
		"{field} is longer than {max} characters; shorten it")
	errTextNotUTF8    = fault.Define1[string]("text-not-utf8", fault.InvalidField, "{field} is not valid UTF-8")
	errTextHasControl = fault.Define1[string]("text-has-control", fault.InvalidField,
		"{field} holds a control character, such as a line break or tab; remove it")
	errExternalIDTooLong = fault.Define1[int]("external-id-too-long", fault.InvalidField,
		"externalID is longer than {max} bytes; shorten it")
	errMetadataTooLarge = fault.Define1[int]("metadata-too-large", fault.InvalidField,
		"metadata may have {max} bytes of names and texts; shorten it")
	errBadMetadataName = fault.Define1[string]("bad-metadata-name", fault.InvalidField,
		"{name:40q} cannot be a name in metadata: use one line of text, with no = and no space at its ends")
	errBadMetadataEntry = fault.Define1[string]("bad-metadata-entry", fault.InvalidField,
		"{entry:40q} is not an entry of metadata: write it like city=Paris")
	errMetadataNameRepeated = fault.Define1[string]("metadata-name-repeated", fault.InvalidField,
		"metadata has the name {name:40q} twice; remove one")
	errBadClicked  = fault.Define("bad-clicked", fault.InvalidField, "clicked must be true or false")
	errTooManyTags = fault.Define1[int]("too-many-tags", fault.InvalidField, "a link can have at most {max} tags")
	errAliasEmpty  = fault.Define("alias-empty", fault.InvalidAlias,
		"the alias is empty: give at least one character")
	errAliasNotUTF8 = fault.Define("alias-not-utf8", fault.InvalidAlias, "the alias is not valid UTF-8: convert it")
	errAliasTooLong = fault.Define2[int, int]("alias-too-long", fault.InvalidAlias,
		"the alias is too long: it has {bytes} bytes and may have {max}")
	errAliasBadCharacter = fault.Define1[string]("alias-bad-character", fault.InvalidAlias,
		"the alias cannot have the character {character:q} there: use letters, digits, emoji, - _ . ~ and inner /")
	errAliasReserved = fault.Define1[string]("alias-reserved", fault.InvalidAlias,
		"the alias {alias:q} is reserved for the service itself: choose another")
	errAliasBadEnding = fault.Define1[string]("alias-bad-ending", fault.InvalidAlias,
		"the alias ends in {ending:q}, which is dropped when a link is looked up: remove it")
	errAliasBadSlashes = fault.Define("alias-bad-slashes", fault.InvalidAlias,
		"browsers would rewrite the alias: remove any leading /, any //, and any . or .. between slashes")
	errHostEmpty = fault.Define("host-empty", fault.InvalidURL, "the host is missing: give one like example.com")
	errBadHost   = fault.Define1[string]("bad-host", fault.InvalidURL,
		"the host {host:80q} is invalid: give a domain name or an IP address")
	errNotAURL = fault.Define("not-a-url", fault.InvalidURL,
		"this is not a URL: start it with a scheme and a host, like https://example.com")
	errSchemeNotAllowed = fault.Define2[string, string]("scheme-not-allowed", fault.InvalidURL,
		"the scheme {scheme:40q} is not allowed: use one of {allowed}")
	errURLWithoutHost = fault.Define1[string]("url-without-host", fault.InvalidURL,
		"the host is missing: write it like {scheme}://example.com")
	errURLWithoutAddress = fault.Define1[string]("url-without-address", fault.InvalidURL,
		"the address is missing after {scheme}:")
	errURLTooLong = fault.Define1[int]("url-too-long", fault.InvalidURL,
		"the URL is too long: it may have {kibibytes} KiB once encoded")
	errURLEmpty   = fault.Define("url-empty", fault.InvalidURL, "the URL is empty: give one like https://example.com")
	errURLNotUTF8 = fault.Define("url-not-utf8", fault.InvalidURL,
		"the URL is not valid UTF-8: convert or percent-encode it")
	errURLHasControl = fault.Define1[string]("url-has-control", fault.InvalidURL,
		"the URL has the control character {character}: remove or percent-encode it")
	errURLHasBackslash = fault.Define("url-has-backslash", fault.InvalidURL,
		"the URL has a backslash in its host: use / to start the path")
	errURLHasUser = fault.Define("url-has-user", fault.InvalidURL,
		"the URL has user information before its host: remove everything up to the @")
	errBadPort = fault.Define1[string]("bad-port", fault.InvalidURL,
		"the port {port:20q} is invalid: use a number from 1 to 65535")
)

// The causes of errors in routing.
var (
	errBadRule         = fault.Define2[int, *fault.Error]("bad-rule", fault.InvalidField, "rule {number}: {why}")
	errTooManyRules    = fault.Define1[int]("too-many-rules", fault.InvalidField, "a link can have at most {max} rules")
	errRuleWithoutName = fault.Define("rule-without-name", fault.InvalidField,
		`give it a name other than "default", which stands for the link's own destination`)
	errRuleNameRepeated = fault.Define1[string]("rule-name-repeated", fault.InvalidField,
		"an earlier rule is named {name:q} too; choose another name")
	errEmptyCondition = fault.Define("empty-condition", fault.InvalidField,
		"one of its lists is empty, which no visitor could match; fill it or leave it out")
	errRuleWithoutCondition = fault.Define("rule-without-condition", fault.InvalidField,
		"it has no condition; give it one, such as systems, languages or percent")
	errTooManyChoices = fault.Define1[int]("too-many-choices", fault.InvalidField,
		"a condition can have at most {max} names")
	errUnknownChoice = fault.Define3[string, string, string]("unknown-choice", fault.InvalidField,
		"{name:40q} is not among the {condition}; use one of {known}")
	errUnknownCountry = fault.Define1[string]("unknown-country", fault.InvalidField,
		"{code:40q} is not a country; use a code of two letters, such as CN, GB or US")
	errUnknownLanguage = fault.Define1[string]("unknown-language", fault.InvalidField,
		"{tag:40q} is not a language; use a tag such as en, ja, zh or zh-TW")
	errBadRuleQuery = fault.Define2[int, int]("bad-rule-query", fault.InvalidField,
		"its query can have up to {max} names, and each name and value must be one line of at most {bytes} bytes")
	errUntilNotAfterFrom = fault.Define("until-not-after-from", fault.InvalidField, "until must be later than from")
	errBadPercent        = fault.Define("bad-percent", fault.InvalidField,
		"percent must be from 0.01 to 100, with at most two decimals")
	errSlicesOverAll = fault.Define("slices-over-all", fault.InvalidField,
		"with it, the slices add up to more than 100 percent")
	errTimeOutOfRange = fault.Define1[string]("time-out-of-range", fault.InvalidField,
		"{field} must be between the years 1971 and 9000")
	errBadStart = fault.Define1[string]("bad-start", fault.InvalidField,
		"{text:40q} is not a time: write a length such as 7d or 12h, a date such as 2030-01-31, or a "+
			"time such as 2030-01-31T18:00")
	errBadClickIDParam = fault.Define("bad-click-id-param", fault.InvalidField,
		"the parameter for the click's id can have up to 64 letters, digits and _ . -")
	errStartNotBeforeExpiry = fault.Define("start-not-before-expiry", fault.InvalidField,
		"startsAt must be earlier than expiresAt")
	errSettingsTooLarge = fault.Define1[int]("settings-too-large", fault.InvalidField,
		"a link's rules, fallback and other settings may have {kibibytes} KiB together; use fewer or shorter rules")
	errBadCardImage       = fault.Define1[*fault.Error]("bad-card-image", fault.InvalidURL, "card.image: {why}")
	errPermanentButRouted = fault.Define1[int]("permanent-but-routed", fault.InvalidField,
		"browsers remember a {status} redirect, so it cannot have rules, editable, fallbackURL, startsAt, "+
			"openInBrowser or card; set redirect to 302 or 307")
)
