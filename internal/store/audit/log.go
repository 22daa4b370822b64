package audit

import (
	"context"
	"log/slog"
	"time"

	"duan/internal/store"
)

const (
	day          = 24 * time.Hour
	writeTimeout = 10 * time.Second
)

// The actions of signing in.
const (
	SignIn       = "user.sign-in"
	FailedSignIn = "user.sign-in-failed"
)

// Entry is one act: who did what, and when.
type Entry struct {
	Stamp
	User   string `json:"user"`
	Action string `json:"action" doc:"Such as ban.add, key.remove or link.destination."`
	Target string `json:"target"`
	Detail string `json:"detail,omitempty"`
}

// Page is a part of the log, newest first.
type Page struct {
	Entries []Entry `json:"entries" nullable:"false"`
	Next    string  `json:"next,omitempty"`
}

// Log is the audit log: the last 100,000 acts of the last two years.
type Log struct {
	events *Events[Entry]
	log    *slog.Logger
}

// NewLog returns the audit log in a store.
func NewLog(records store.Records, log *slog.Logger, now func() time.Time) *Log {
	return &Log{log: log, events: NewEvents[Entry](records, store.KindAudit, 100_000, 730*day, now)}
}

// Note records an act that has been done. That cannot be taken back, so if the
// store fails, the entry goes to the server's log instead.
func (l *Log) Note(ctx context.Context, entry Entry) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	entry.Stamp = l.events.Stamp()
	if err := l.events.Add(ctx, entry.ID, entry); err != nil {
		l.log.Error("an act is missing from the audit log", "user", entry.User, "action", entry.Action, "target", entry.Target, "error", err)
	}
}

// Stamp returns the id and time for an entry that is written with Put.
func (l *Log) Stamp() Stamp { return l.events.Stamp() }

// Put adds or replaces the entry of an act that takes several steps.
func (l *Log) Put(ctx context.Context, entry Entry) error {
	return l.events.Modify(ctx, entry.ID, func(stored *Entry) error {
		*stored = entry
		return nil
	})
}

// Redact passes every entry to redact, newest first, and stores what that changes.
func (l *Log) Redact(ctx context.Context, redact func(*Entry)) error {
	return l.events.Each(ctx, func(entry Entry) error {
		redacted := entry
		redact(&redacted)
		if redacted == entry {
			return nil
		}
		return l.events.Modify(ctx, entry.ID, func(stored *Entry) error {
			if stored.ID == "" { // trimmed meanwhile
				return store.ErrUnchanged
			}
			redact(stored)
			return nil
		})
	})
}

// Page returns a page of the log.
func (l *Log) Page(ctx context.Context, cursor string, limit int) (page Page, err error) {
	page.Entries, page.Next, err = l.events.Page(ctx, cursor, limit)
	return page, err
}

// Trim removes the entries that are too old or too many. Sign-ins and failed ones are
// each counted apart, so that a flood of them pushes no other act out of the log.
func (l *Log) Trim(ctx context.Context) error {
	return l.events.trimEach(ctx, func(r store.Record) string {
		entry, _ := store.Decode[Entry](r) // one that cannot be read counts among the other acts
		if entry.Action == SignIn || entry.Action == FailedSignIn {
			return entry.Action
		}
		return ""
	})
}
