package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"duan/internal/service/backup"
	"duan/internal/web/api"
)

// lineInterval is how often a move's progress is printed within one stage, off a terminal.
const lineInterval = 10 * time.Second

var errMoveCutOff = errors.New("the command lost the server, which stops a move that has not switched; " +
	"run it again, and it goes on or says that the move is done")

func (c *copyCommand) runLive(ctx context.Context, console Console) error {
	client, err := c.connect()
	if err != nil {
		return err
	}
	answer, err := client.open(ctx, call{method: "POST", path: "/move", body: backup.MoveRequest{To: c.To}})
	if err != nil {
		return err
	}
	defer answer.Close()
	display := moveDisplay{console: console}
	defer display.clear()
	for lines := json.NewDecoder(answer); ; {
		var line api.MoveLine
		err := lines.Decode(&line)
		switch {
		case ctx.Err() != nil:
			return errors.New("interrupted, which stops a move that has not switched; run it again to go on")
		case err != nil:
			return errMoveCutOff
		case line.Error != nil:
			return errors.New(printable(line.Error.Detail))
		case c.JSON:
			if err := console.printJSON(line); err != nil || line.MovedTo != "" {
				return err
			}
		case line.MovedTo != "":
			display.clear()
			return printMoved(console, line.MoveProgress)
		default:
			display.show(line.MoveProgress)
		}
	}
}

func printMoved(console Console, p backup.MoveProgress) error {
	text := "Copied and verified. The service now runs on " + printable(p.MovedTo) + ".\n"
	if p.PauseMillis > 0 {
		text += fmt.Sprintf("Writes were paused for %v.\n", time.Duration(p.PauseMillis)*time.Millisecond)
	}
	text += "Give the server that store as --store now: it will not start on SQLite again. More nodes can join.\n"
	_, err := fmt.Fprint(console.Out, text)
	return err
}

// moveDisplay rewrites one line on a terminal, and elsewhere prints one now and then.
type moveDisplay struct {
	console Console
	stage   string
	shownAt time.Time
}

func (d *moveDisplay) show(p backup.MoveProgress) {
	text := fmt.Sprintf("%d%%: %s", p.Percent, printable(p.Stage))
	if p.SecondsLeft > 0 {
		text += fmt.Sprintf(", about %v left", time.Duration(p.SecondsLeft)*time.Second)
	}
	switch {
	case isTerminal(d.console.Err):
		d.clear()
		fmt.Fprint(d.console.Err, text)
	case p.Stage != d.stage || time.Since(d.shownAt) >= lineInterval:
		fmt.Fprintln(d.console.Err, text)
		d.stage, d.shownAt = p.Stage, time.Now()
	}
}

func (d *moveDisplay) clear() {
	if isTerminal(d.console.Err) {
		fmt.Fprintf(d.console.Err, "\r%70s\r", "")
	}
}
