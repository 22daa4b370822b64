package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/lib/password"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/links"
	"duan/internal/store"
	"duan/internal/store/audit"
)

// arrival is a record on its way in.
type arrival struct {
	store.Row
	result *link.Imported
}

func (a *arrival) note(note fault.Note) { a.result.Notes = append(a.result.Notes, note) }

// Import stores links under the codes that they have, and answers each record
// separately and in order. It never changes a link that exists.
func (s *Service) Import(ctx context.Context, actor accounts.Actor, records []link.Record) ([]link.Imported, error) {
	if err := actor.MayAdminister(); err != nil {
		return nil, err
	} else if len(records) > link.MaxBatch {
		return nil, errImportTooLarge.New(link.MaxBatch, len(records))
	}
	results := make([]link.Imported, len(records))
	owners := importedOwners{service: s, actor: actor, known: make(map[importedName]link.Owner)}
	var arrivals []*arrival
	for i := range records {
		a := &arrival{result: &results[i]}
		if err := s.skipOwnLink(ctx, a, &records[i]); err != nil {
			return nil, err
		}
		if a.result.Err = s.readRecord(a, &records[i]); a.result.Err == nil {
			a.result.Err = owners.adopt(ctx, a, &records[i])
		}
		if fault.IsServerSide(a.result.Err) {
			return nil, a.result.Err
		} else if a.result.Err == nil {
			arrivals = append(arrivals, a)
		}
	}
	added, err := s.insertFree(ctx, arrivals)
	var hosts []string
	for _, a := range arrivals {
		if a.Domain != "" && a.result.Err == nil {
			hosts = append(hosts, a.Domain)
		}
	}
	err = errors.Join(err, s.links.Writer.KeepDomains(ctx, hosts))
	if added > 0 {
		s.links.Created.Add(int64(added))
		s.audit.Note(ctx, audit.Entry{User: actor.Name, Action: "import", Target: fmt.Sprintf("%d links", added)})
	}
	return results, err
}

// insertFree inserts the links whose codes are free, and returns how many those were.
func (s *Service) insertFree(ctx context.Context, arrivals []*arrival) (added int, err error) {
	for round := 0; len(arrivals) > 0; round++ {
		ids := make([]store.ID, len(arrivals))
		for i, a := range arrivals {
			ids[i] = a.ID
		}
		holders, err := s.store.GetMany(ctx, ids)
		if err != nil {
			return added, err
		}
		var going, later []*arrival
		var rows []*store.Row
		sent := make(map[string]bool)
		for i, a := range arrivals {
			served := s.links.Checker.RefuseServedCode(a.Code, "code")
			switch holder := holders[i]; {
			case holder != nil && (holder.LongURL == a.LongURL || holder.Deleted && a.Deleted):
				a.result.Unchanged, a.result.Notes = true, nil
			case holder != nil && holder.Deleted:
				*a.result = link.Imported{Err: errCodeDeleted.New(a.Code).In("code")}
			case holder != nil || round > 2*link.MaxBatch:
				*a.result = link.Imported{Err: errCodeTaken.New(a.Code).In("code")}
			case served != nil && !a.Deleted:
				*a.result = link.Imported{Err: served}
			case sent[string(a.ID)]:
				later = append(later, a)
			default:
				if sent[a.Fold] && a.Fold != "" {
					a.Alias, a.Fold = false, ""
				}
				sent[string(a.ID)], sent[a.Fold], going, rows = true, true, append(going, a), append(rows, &a.Row)
			}
		}
		outcomes, err := s.links.Writer.Insert(ctx, rows)
		if err != nil {
			return added, err
		}
		for i, a := range going {
			switch o := outcomes[i]; {
			case o.Stored:
				added++
			case o.Err != nil:
				*a.result = link.Imported{Err: o.Err}
			default:
				// An earlier code differs from this one only in case, and keeps the
				// folded name. If the code itself is taken, the next round shows it.
				a.Alias, a.Fold, later = false, "", append(later, a)
			}
		}
		arrivals = later
	}
	return added, nil
}

func (s *Service) readRecord(a *arrival, r *link.Record) (err error) {
	l := &a.Link
	if r.Code == "" {
		return errRecordWithoutCode.New().In("code")
	} else if l.Code, err = link.CleanAlias(r.Code); err != nil {
		return errCodeNotServable.New(fault.Explain(err)).In("code")
	}
	if err := s.place(a, r); err != nil {
		return err
	}
	a.ID, a.result.ShortURL = s.links.Keys.ID(l.Ref), s.site.ShortURL(l.Ref)
	if l.Alias = !r.ExactCase; l.Alias {
		a.Fold = store.FoldOf(l.Ref)
	}
	if l.CreatedAt = r.CreatedAt.UTC().Truncate(time.Microsecond); r.CreatedAt.Unix() < 0 || r.CreatedAt.Year() > 9000 {
		l.CreatedAt = s.links.Writer.Stamp()
	}
	if l.Channel, err = link.CleanText("channel", r.Channel, link.MaxLabel); err != nil {
		return err
	} else if r.Clicks < 0 || r.UsedVisits < 0 || r.Clicks > 1<<53 {
		return errClicksOutOfRange.New()
	}
	if l.Campaign, err = link.CleanText("campaign", r.Campaign, link.MaxLabel); err != nil {
		return err
	}
	if l.ImportedClicks, l.Used, l.Deleted = r.Clicks, r.UsedVisits, r.Deleted; l.Deleted {
		return nil
	}
	if l.LongURL, err = s.links.Checker.Destination(r.LongURL); err != nil {
		return err
	}
	if s.links.Rules.Reuse == links.ReuseAlways {
		a.Digest.Destination = s.links.Digester.Destination(l.LongURL)
	}
	if err := a.restrict(r); err != nil {
		return err
	}
	l.Editable = r.Editable
	l.ImportedFirstClick, l.ImportedLastClick = clickTime(r.FirstClickAt), clickTime(r.LastClickAt)
	settings := a.fitLabels(r.Settings)
	if err := s.links.Checker.CleanRoutes(&settings.Rules, &settings.FallbackURL); err != nil {
		return err
	}
	if err := l.Set(settings, s.links.Rules.Redirect); err != nil {
		return err
	}
	if s.bans.Match(l) != 0 {
		a.note(noteBannedHere.New())
	}
	return nil
}

// clickTime returns the time of an imported click as counts keep theirs, or zero if it is unusable.
func clickTime(t time.Time) time.Time {
	if t.Unix() <= 0 || t.Year() > 9000 {
		return time.Time{}
	}
	return t.UTC().Truncate(time.Second)
}

// place puts a link on its own domain if that is one of ours. An export names a
// further domain twice. Such a link is refused if the domain is missing, since it
// could take, for good, the code of a link on the default one.
func (s *Service) place(a *arrival, r *link.Record) (err error) {
	host := ""
	if clean, err := link.CleanURL(r.ShortURL, link.Schemes{"http", "https"}); err == nil {
		host = link.SplitURL(clean).Host
	}
	a.Domain, err = s.site.Domain(cmp.Or(r.Domain, host))
	if err == nil || r.Domain == "" {
		return nil
	}
	if r.Domain == host {
		return err
	}
	a.note(noteOnDefaultDomain.New(r.Domain))
	return nil
}

// fitLabels makes a title and tags fit, since neither is worth losing a link for.
func (a *arrival) fitLabels(given link.Settings) link.Settings {
	fitted := given
	fitted.Title = a.fit(given.Title, link.MaxTitle, noteTitleCut)
	fitted.Tags = nil
	for _, tag := range given.Tags {
		tag = a.fit(tag, link.MaxLabel, noteTagCut)
		if tag == "" || slices.Contains(fitted.Tags, tag) {
			continue
		}
		if len(fitted.Tags) == link.MaxTags {
			a.note(noteTagsDropped.New(link.MaxTags))
			break
		}
		fitted.Tags = append(fitted.Tags, tag)
	}
	return fitted
}

// fit returns text as one line of at most limit characters.
func (a *arrival) fit(text string, limit int, cut fault.NoteKind1[int]) string {
	text, wasCut := link.FitText(text, limit)
	if wasCut {
		a.note(cut.New(limit))
	}
	return text
}

// restrict never lets a link come in more open than it was.
func (a *arrival) restrict(r *link.Record) error {
	a.Disabled = r.Disabled
	a.PasswordHash = r.PasswordHash
	if r.Banned {
		a.Disabled = true
		a.note(noteWasBanned.New())
	}
	if r.PasswordHash != "" {
		if err := password.Check(r.PasswordHash); err != nil {
			return err
		}
	} else if r.HasPassword {
		a.Disabled = true
		a.note(notePasswordMissing.New())
	}
	return nil
}
