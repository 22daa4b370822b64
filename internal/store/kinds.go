package store

import (
	"fmt"
	"slices"
)

// Kind is a family of small records. Its name is stored.
type Kind string

// The kinds of record.
var (
	KindSystem  = newKind("system")
	KindCounter = newKind("counter")
	KindNode    = newKind("node")
	KindKey     = newKind("key")
	KindSignIn  = newKind("sign-in")
	KindBan     = newKind("ban")
	KindDomain  = newKind("domain")
	KindAudit   = newKind("audit")
	KindReport  = newKind("report")
	KindForm    = newKind("form")
	KindLabel   = newKind("label")
	KindShare   = newKind("share")
	KindChange  = newKind("change")
	KindRun     = newKind("run")
	// KindOwner holds users and teams, and KindIdentity who signs on as which user.
	KindOwner    = newKind("owner")
	KindIdentity = newKind("identity")
	// KindCertificate holds automatic certificates, their keys and their orders.
	KindCertificate = newKind("certificate")
	// KindClick holds blocks of single clicks, KindClickPlace their index by time, and
	// KindClickErasure the erased links whose clicks are yet to be blanked.
	KindClick        = newKind("click")
	KindClickPlace   = newKind("click-place")
	KindClickErasure = newKind("click-erasure")
	// KindFileErasure holds hashes of erased links, by which nodes find the uploads to remove.
	KindFileErasure = newKind("file-erasure")
	// KindIntent holds events whose writes are under way, the next three the events that
	// webhooks read, and KindDelivery how far each webhook has got.
	KindIntent        = newKind("intent")
	KindLinkCreated   = newKind("link-created")
	KindLinkChanged   = newKind("link-changed")
	KindReportCreated = newKind("report-created")
	KindDelivery      = newKind("delivery")
	// These four are package ledger's: orders, their index by customer and by link, their sums, and
	// those that wait for late clicks. KindConversionCreated holds their events.
	KindConversion        = newKind("conversion")
	KindConversionIndex   = newKind("conversion-index")
	KindConversionSum     = newKind("conversion-sum")
	KindConversionRetry   = newKind("conversion-retry")
	KindConversionCreated = newKind("conversion-created")
	// KindSecret is for what must be in no backup. Its records are together far
	// smaller than a page of SQLite's.
	KindSecret = newKind("secret")
	// KindSender holds each sender's last shipment number, in decimal. The
	// store writes these itself, in AddCounts.
	KindSender = newKind("sender")
)

// ChangeLogRecord is the system record that holds the id of the log of changes.
const ChangeLogRecord = "changes"

// Kinds lists the kinds above, which are those that `duan copy` copies.
var Kinds []Kind

func newKind(name string) Kind {
	Kinds = append(Kinds, Kind(name))
	return Kind(name)
}

// IsBulky reports whether records of this kind can be both many and large.
func (k Kind) IsBulky() bool {
	bulky := []Kind{
		KindClick, KindClickErasure, KindFileErasure, KindIntent, KindLinkCreated, KindLinkChanged, KindReportCreated,
		KindConversionRetry, KindConversionCreated,
	}
	return slices.Contains(bulky, k)
}

// check refuses a kind that was made in any other way, since a copy of the
// store would lack its records.
func (k Kind) check() error {
	if !slices.Contains(Kinds, k) {
		return fmt.Errorf("%q is not among store.Kinds", k)
	}
	return nil
}
