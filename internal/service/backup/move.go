package backup

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/storecopy"
)

const (
	reportEvery = time.Second
	// handoverTime lets a command that is run again wait for its interrupted move to end.
	handoverTime = 5 * time.Second
)

// MoveRequest is a move as an admin asks for it.
type MoveRequest struct {
	To string `json:"to" doc:"The URL of an empty PostgreSQL, MySQL or MongoDB database, as the server reaches it."`
}

// MoveTarget is a store's URL, as far as this package needs to understand it.
type MoveTarget struct {
	// Place is the URL without its user, password and options.
	Place string
	// Secrets are the parts of it that no message may repeat.
	Secrets []string
	Open    func(context.Context) (store.Store, error)
}

// MoverConfig is what a Mover is made from.
type MoverConfig struct {
	// Store is nil unless the node started on SQLite.
	Store  *storecopy.Movable
	Things func(context.Context) (int64, error)
	// Parse reports whether an address names a shared store.
	Parse func(address string) (MoveTarget, bool)
	// Prepare readies the node for sharing a store, and returns what makes it do so.
	Prepare func(ctx context.Context, to store.Store) (share func(), err error)
	// Running ends when the node begins to stop.
	Running context.Context
	Audit   *audit.Log
	Log     *slog.Logger
	Now     func() time.Time
}

// Mover is safe for concurrent use.
type Mover struct {
	config MoverConfig
	// turn is full during a move, and guards movedTo.
	turn    chan struct{}
	movedTo string
}

// NewMover returns the service.
func NewMover(config MoverConfig) *Mover { return &Mover{config: config, turn: make(chan struct{}, 1)} }

// Move moves the service, and tells watch how far it is, once a second and at the end. It
// is abandoned if ctx ends or watch fails before the switch.
func (s *Mover) Move(ctx context.Context, actor accounts.Actor, request MoveRequest, watch func(MoveProgress) error) error {
	if err := actor.MayAdminister(); err != nil {
		return err
	}
	target, shared := s.config.Parse(request.To)
	if !shared {
		return errBadTarget.New().In("to")
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-time.After(handoverTime):
		return errUnderWay.New()
	}
	done := MoveProgress{Stage: "moved", Percent: 100, MovedTo: target.Place}
	if s.movedTo == target.Place { // The first command did not see its end.
		if err := s.config.Store.MarkWhole(ctx); err != nil {
			return err
		}
		return watch(done)
	}
	if s.config.Store == nil || !s.config.Store.Exclusive() {
		return errNotOnSQLite.New()
	}
	pause, err := s.watched(ctx, actor, target, watch)
	if !s.config.Store.Exclusive() {
		s.movedTo = target.Place
		s.config.Audit.Note(ctx, audit.Entry{User: actor.Name, Action: "move.switch", Target: target.Place})
		s.config.Log.Warn("the service has moved; give this node the new --store before it is next started",
			"to", target.Place, "pause", pause)
	}
	if err != nil {
		return s.explain(err, target)
	}
	done.PauseMillis = max(1, pause.Milliseconds())
	return watch(done)
}

func (s *Mover) explain(err error, target MoveTarget) error {
	why := err.Error()
	for _, secret := range target.Secrets {
		why = strings.ReplaceAll(why, secret, "***")
	}
	// A driver's error can have several lines, and a command prints no control character.
	why = strings.Join(strings.Fields(why), " ")
	s.config.Log.Warn("a move did not finish", "error", why)
	if errors.Is(err, storecopy.ErrUnmarked) {
		return errUnmarked.New(why)
	}
	return errFailed.New(why)
}

var errStopping = errors.New("the server is stopping")

// watched runs the move beside its reports.
func (s *Mover) watched(
	ctx context.Context, actor accounts.Actor, target MoveTarget, watch func(MoveProgress) error,
) (pause time.Duration, err error) {
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	defer context.AfterFunc(s.config.Running, func() { abandon(errStopping) })()
	progress := &meter{now: s.config.Now, stage: "starting"}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		pause, err = s.move(ctx, actor, target, progress)
	}()
	ticker := time.NewTicker(reportEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ended:
			if errors.Is(err, context.Canceled) && ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			return pause, err
		case <-ticker.C:
			if gone := watch(progress.read()); gone != nil {
				abandon(gone)
			}
		}
	}
}

func (s *Mover) move(
	ctx context.Context, actor accounts.Actor, target MoveTarget, progress *meter,
) (time.Duration, error) {
	to, err := target.Open(ctx)
	if err != nil {
		return 0, err
	}
	defer func() {
		if s.config.Store.Exclusive() {
			to.Close()
		}
	}()
	// Only a URL that has worked is named. In a broken one, the password could be anywhere.
	s.config.Audit.Note(ctx, audit.Entry{User: actor.Name, Action: "move.start", Target: target.Place})
	things, err := s.config.Things(ctx)
	if err != nil {
		return 0, err
	}
	progress.begin(things)
	var share func()
	return s.config.Store.Move(ctx, storecopy.Move{
		To: to, Place: target.Place, Report: progress.report,
		Ready: func(ctx context.Context) (err error) {
			progress.enter("switching")
			share, err = s.config.Prepare(ctx, to)
			return err
		},
		Switched: func() { share() },
	})
}
