package api

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"duan/internal/files/export"
	"duan/internal/service/accounts"
	"duan/internal/service/backup"
)

// MoveLine is one line of the answer of POST /move.
type MoveLine struct {
	backup.MoveProgress
	Error *Problem `json:"error,omitempty" doc:"In the last line, if the move has stopped."`
}

var jsonLines = export.JSONLines.MediaType()

func (a *API) moveRoute() {
	op := operation("Transfer", "move", "POST", "/move", "Move from SQLite to a shared store, with a line of progress each second")
	route(a, gives(op, a.schemaOf(reflect.TypeFor[MoveLine]()), jsonLines),
		func(_ context.Context, actor accounts.Actor, in *body[backup.MoveRequest]) (*huma.StreamResponse, error) {
			return &huma.StreamResponse{Body: func(ctx huma.Context) {
				r, w := humago.Unwrap(ctx)
				a.move(w, r, actor, in.Body)
			}}, nil
		})
	giveExample[backup.MoveRequest](a, `{"to": "STORE"}`)
}

func (a *API) move(w http.ResponseWriter, r *http.Request, actor accounts.Actor, request backup.MoveRequest) {
	const stallTimeout = time.Minute
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Time{})
	begun := false
	write := func(line MoveLine) error {
		begun = true
		w.Header().Set("Content-Type", jsonLines)
		w.Header().Set("X-Accel-Buffering", "no") // nginx would hold the lines back.
		_ = control.SetWriteDeadline(time.Now().Add(stallTimeout))
		if err := json.NewEncoder(w).Encode(line); err != nil {
			return err
		}
		return control.Flush()
	}
	showProgress := func(p backup.MoveProgress) error { return write(MoveLine{MoveProgress: p}) }
	err := a.Moving.Move(r.Context(), actor, request, showProgress)
	switch {
	case err != nil && begun:
		_ = write(MoveLine{MoveProgress: backup.MoveProgress{Stage: "stopped"}, Error: ProblemOf(err)})
	case err != nil:
		WriteProblem(w, err)
	}
}
