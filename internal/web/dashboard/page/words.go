package page

import (
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/store/tally"
	"duan/internal/web/i18n"
)

// words are how pages put the fixed names that the services use.
var words = map[string]i18n.Message{
	"active": i18n.Message("Active"), "disabled": i18n.Message("Disabled"), "banned": i18n.Message("Banned"),
	"expired": i18n.Message("Expired"), "used-up": i18n.Message("Used up"), "deleted": i18n.Message("Deleted"),
	"admin": i18n.Message("Administrator"), "member": i18n.Message("Member"),
	"editor": i18n.Message("Editor"), "viewer": i18n.Message("Viewer"),
	"valid": i18n.Message("Valid"), "ordering": i18n.Message("Being ordered"),
	"full": i18n.Message("Full access"), "create": i18n.Message("Create only"), "read": i18n.Message("Read only"),
	"write": i18n.Message("Create, read and change"),
	"host":  i18n.Message("Host"), "url": i18n.Message("URL"), "code": i18n.Message("Code"), "user": i18n.Message("User"),
	"alias": i18n.Message("Alias"), "channel": i18n.Message("Channel"), "title": i18n.Message("Title"), "tags": i18n.Message("Tags"),
	"expires": i18n.Message("Expires"), "template": i18n.Message("Template"),
	"sources": i18n.Message("Sources"), "countries": i18n.Message("Countries"), "devices": i18n.Message("Devices"),
	"browsers": i18n.Message("Browsers"), "systems": i18n.Message("Systems"), "channels": i18n.Message("Channels"),
	"source": i18n.Message("Source"), "country": i18n.Message("Country"), "device": i18n.Message("Device"),
	"browser": i18n.Message("Browser"), "system": i18n.Message("System"), "rule": i18n.Message("Rule"),
	"rules": i18n.Message("Rules"), "scheduled": i18n.Message("Scheduled"),
	"regions": i18n.Message("Regions"), "region": i18n.Message("Region"),
	"preview": i18n.Message("Previews in chats and feeds"), "robot": i18n.Message("Programs that say so themselves"),
	"scanner": i18n.Message("Scanners that pose as browsers"), "ignored": i18n.Message("From ignored networks"),
	"mail-filter": i18n.Message("From a mail filter"), "data-centre": i18n.Message("From a data centre"),
	"headers": i18n.Message("Lacked what every browser sends"), "sweep": i18n.Message("Opened many customers' links at once"),
	"desktop": i18n.Message("Desktop"), "mobile": i18n.Message("Phone"), "tablet": i18n.Message("Tablet"), "tv": i18n.Message("TV"),
	"direct": i18n.Message("Direct"), "unknown": i18n.Message("Unknown"), "other": i18n.Message("Other"), "none": i18n.Message("None"),
	"reading": i18n.Message("Reading"), "ready": i18n.Message("Ready"), "running": i18n.Message("Running"),
	"done": i18n.Message("Done"), "failed": i18n.Message("Failed"),
	"incomplete": i18n.Message("To be set up"), "stopped": i18n.Message("Stopped"),
}

// Word translates one of the services' fixed names.
func Word(l i18n.Language, name string) string {
	if m, known := words[name]; known {
		return l.Say(m)
	}
	return name
}

// ShareName puts a value of a breakdown. Sources and channels are users' own
// words, so only the names that duan itself gives them are translated.
func ShareName(l i18n.Language, breakdown, name string) string {
	if breakdown == "rules" {
		return ruleName(l, name)
	}
	if region, err := language.ParseRegion(name); breakdown == "countries" && err == nil {
		if full := display.Regions(language.Make(string(l))).Name(region); full != "" {
			return full
		}
	}
	if breakdown == "devices" || name == "direct" || name == "unknown" || name == "other" || name == "none" {
		return Word(l, name)
	}
	return name
}

// ValueName is ShareName, and also puts a region in the page's language if the server can.
func (rq *View) ValueName(d tally.Dimension, name string) string {
	if d == tally.Region {
		name = rq.App.Places.RegionName(name, string(rq.Language))
	}
	return ShareName(rq.Language, d.Breakdown().List, name)
}

func ruleName(l i18n.Language, name string) string {
	if name == link.DefaultRule {
		return l.Say(i18n.Message("Default"))
	}
	return name
}

// RuleName puts the name of a rule, or of the link's own destination.
func (rq *View) RuleName(name string) string { return ruleName(rq.Language, name) }

// Note words a note in the page's language.
func (rq *View) Note(n fault.Note) string { return rq.Language.Note(n) }
