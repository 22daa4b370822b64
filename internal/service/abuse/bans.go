package abuse

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/node/changelog"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

// MaxBanBatch is the most bans that one call adds, and that one page holds.
const MaxBanBatch = 1000

const maxNote = 500

// NewBan is a ban as an admin asks for one. It names one of a host, a URL, a
// code and a user.
type NewBan struct {
	Host   string `json:"host,omitempty" doc:"A host, with its subdomains." example:"bad.example"`
	URL    string `json:"url,omitempty" doc:"The start of destinations. Its scheme and default port are ignored."`
	Code   string `json:"code,omitempty"`
	Domain string `json:"domain,omitempty" doc:"The code's domain, if it is not the default."`
	User   string `json:"user,omitempty" doc:"A name; anonymous covers links made without a key."`
	Note   string `json:"note,omitempty" maxLength:"500"`
}

// Subject returns the kind of ban and what it names, for people to read.
func (b *NewBan) Subject() (kind, value string) {
	switch {
	case b.Host != "":
		return "host", b.Host
	case b.URL != "":
		return "url", b.URL
	case b.Code != "":
		return "code", strings.TrimPrefix(b.Domain+"/"+b.Code, "/")
	default:
		return "user", b.User
	}
}

func (b *NewBan) describe() string {
	kind, value := b.Subject()
	return kind + " " + value
}

// Ban is a ban in force, in the form in which it is matched.
type Ban struct {
	ID string `json:"id"`
	NewBan
	CreatedAt time.Time `json:"createdAt"`
	Warning   string    `json:"warning,omitempty" doc:"Only when a ban is added: why it may not do what was meant."`
	// Doubt is Warning's cause, for a front end to word.
	Doubt *fault.Error `json:"-"`

	user link.Owner
}

// BanPage is a part of the bans, by kind and then by name.
type BanPage struct {
	Bans []Ban  `json:"bans" nullable:"false"`
	Next string `json:"next,omitempty"`
}

// BanResult is what became of one ban of a batch.
type BanResult struct {
	Ban
	Err error
}

// banRecord is a ban as it is stored, under its banlist.Target.
type banRecord struct {
	Note      string    `json:"note,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
}

// A ban's id is its target, so banning the same thing twice makes one ban.
func banID(name string) string { return base64.RawURLEncoding.EncodeToString([]byte(name)) }

func banName(id string) (string, bool) {
	name, err := base64.RawURLEncoding.DecodeString(id)
	return string(name), err == nil && utf8.Valid(name) && len(name) <= 512
}

func (s *Service) showBan(record store.Record) (Ban, error) {
	body, err := store.Decode[banRecord](record)
	ban := Ban{ID: banID(record.Name), NewBan: NewBan{Note: body.Note}, CreatedAt: body.CreatedAt}
	switch target := banlist.Target(record.Name); target.Kind() {
	case banlist.ByHost:
		ban.Host = target.Value()
	case banlist.ByPrefix:
		ban.URL = target.Value()
	case banlist.ByCode:
		ban.Domain, ban.Code, _ = strings.Cut(target.Value(), "/")
	case banlist.ByOwner:
		owner, _ := strconv.ParseInt(target.Value(), 10, 64)
		ban.user = link.Owner(owner)
		ban.User = s.accounts.Name(ban.user)
	}
	return ban, err
}

// AddBan adds one ban. If it was in force already, it keeps its note and time.
func (s *Service) AddBan(ctx context.Context, actor accounts.Actor, request NewBan) (Ban, error) {
	results, err := s.AddBans(ctx, actor, []NewBan{request})
	if err != nil {
		return Ban{}, err
	}
	if name, _ := banName(results[0].ID); results[0].Err == nil {
		// The ban holds whether or not it can be read back.
		if stored, err := s.store.GetRecord(ctx, store.KindBan, name); err == nil {
			ban, err := s.showBan(stored)
			s.warn(ctx, &ban)
			return ban, err
		}
	}
	return results[0].Ban, results[0].Err
}

// AddBans answers each request separately and in order.
func (s *Service) AddBans(ctx context.Context, actor accounts.Actor, requests []NewBan) ([]BanResult, error) {
	if err := actor.MayAdminister(); err != nil {
		return nil, err
	}
	if len(requests) > MaxBanBatch {
		return nil, errTooManyBans.New(MaxBanBatch)
	}
	results := make([]BanResult, len(requests))
	var records []store.Record
	var names []string
	var first *Ban
	for i := range requests {
		record, err := s.banRecord(ctx, &requests[i])
		if results[i].Err = err; err == nil {
			results[i].Ban, results[i].Err = s.showBan(record)
			s.warn(ctx, &results[i].Ban)
			records, names, first = append(records, record), append(names, record.Name), cmp.Or(first, &results[i].Ban)
		}
	}
	if first == nil {
		return results, nil
	}
	err := s.feed.Publish(ctx, changelog.Change{Topic: changelog.Bans, Names: names}, func(ctx context.Context) error {
		return s.store.AddRecords(ctx, records)
	})
	if err != nil {
		return nil, err
	}
	subject := first.describe()
	if len(records) > 1 {
		subject += fmt.Sprintf(" and %d more", len(records)-1)
	}
	s.note(ctx, actor, "ban.add", subject, first.Note)
	return results, nil
}

func (s *Service) banRecord(ctx context.Context, request *NewBan) (store.Record, error) {
	note, err := link.CleanText("note", request.Note, maxNote)
	if err != nil {
		return store.Record{}, err
	}
	target, err := s.target(ctx, request)
	if err != nil {
		return store.Record{}, err
	}
	return store.Encode(store.KindBan, string(target), banRecord{Note: note, CreatedAt: s.now().UTC().Truncate(time.Second)})
}

// Bans returns a page of bans. If like names something, the page holds only the
// ban on exactly that, if there is one.
func (s *Service) Bans(ctx context.Context, actor accounts.Actor, like NewBan, cursor string, limit int) (BanPage, error) {
	if err := actor.MayAdminister(); err != nil {
		return BanPage{}, err
	}
	records, err := s.banRecords(ctx, like, cursor, min(max(limit, 1), MaxBanBatch)+1)
	if err != nil {
		return BanPage{}, err
	}
	page := BanPage{Bans: []Ban{}}
	for _, record := range records {
		if len(page.Bans) == max(limit, 1) {
			page.Next = page.Bans[len(page.Bans)-1].ID
		} else if record.Version > 0 {
			ban, err := s.showBan(record)
			if err != nil {
				return BanPage{}, err
			}
			page.Bans = append(page.Bans, ban)
		}
	}
	return page, nil
}

func (s *Service) banRecords(ctx context.Context, like NewBan, cursor string, limit int) ([]store.Record, error) {
	if like != (NewBan{}) {
		target, err := s.target(ctx, &like)
		if err != nil {
			return nil, err
		}
		return s.store.GetRecords(ctx, store.KindBan, []string{string(target)})
	}
	after, ok := banName(cursor)
	if !ok {
		return nil, fault.BadCursor()
	}
	return s.store.ListRecords(ctx, store.RecordQuery{Kind: store.KindBan, After: after, Limit: limit})
}

// RemoveBan lifts a ban, which restores the links that it stopped.
func (s *Service) RemoveBan(ctx context.Context, actor accounts.Actor, id string) error {
	if err := actor.MayAdminister(); err != nil {
		return err
	}
	name, ok := banName(id)
	record, err := store.Record{}, store.ErrNotFound
	if ok {
		record, err = s.store.GetRecord(ctx, store.KindBan, name)
	}
	if errors.Is(err, store.ErrNotFound) {
		return errNoSuchBan.New()
	} else if err != nil {
		return err
	}
	ban, err := s.showBan(record)
	if err != nil {
		return err
	}
	err = s.feed.Publish(ctx, changelog.Change{Topic: changelog.Bans, Names: []string{name}}, func(ctx context.Context) error {
		return s.store.DeleteRecords(ctx, store.KindBan, name)
	})
	if err == nil {
		s.note(ctx, actor, "ban.remove", ban.describe(), "")
	}
	return err
}
