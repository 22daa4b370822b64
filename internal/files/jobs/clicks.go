package jobs

import (
	"context"
	"fmt"
	"io"

	"duan/internal/files"
	"duan/internal/files/results"
	"duan/internal/lib/durable"
	"duan/internal/lib/sheet"
	"duan/internal/service/accounts"
)

// Count has the clicks of a job's short links added to its sheet, as they stand now.
func (m *Manager) Count(actor accounts.Actor, id string, options results.Options) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	j, err := m.findLocked(actor, id)
	if err != nil || j.Kind != Clicks {
		return errNoSuchJob.New()
	}
	actor = m.worker(j, actor)
	if err := mayRun(actor, Clicks); err != nil {
		return err
	}
	if j.Busy() || m.closed {
		return errJobBusy.New()
	}
	j.State = Running
	j.ClickOptions = options
	m.start(&work{m: m, j: j, backend: backend{m, actor, id}})
	return nil
}

// CountResult counts the clicks of the links that a job has made. That is a job of
// its own, whose id it returns, and which is the same one each time.
func (m *Manager) CountResult(actor accounts.Actor, id string) (string, error) {
	actor, err := m.Worker(actor, id)
	if err != nil {
		return "", err
	}
	if err := mayRun(actor, Clicks); err != nil {
		return "", err
	}
	result, source, err := m.Result(actor, id)
	if err != nil {
		return "", err
	}
	defer result.Close()
	origin := fmt.Sprint(id, " ", source.Result.At.UnixNano())
	var earlier *job
	m.update(func() { earlier = m.withOrigin(actor, origin) })
	if earlier != nil {
		return earlier.id, m.countUnlessBusy(actor, earlier.id, source)
	}
	j, err := m.take(actor, Clicks, source.Name, result)
	if err != nil {
		return "", err
	}
	id = m.publish(actor, j, origin)
	return id, m.countUnlessBusy(actor, id, source)
}

// countUnlessBusy reads a result in the way that its source was read.
func (m *Manager) countUnlessBusy(actor accounts.Actor, id string, source Job) error {
	o := &source.Options
	options := results.Options{Zone: o.Zone, Header: o.Header, NoHeader: o.NoHeader, Options: o.Options}
	if options.Separator == "none" {
		options.Separator = "" // the list has gained a column
	}
	if err := m.Count(actor, id, options); !errJobBusy.Is(err) {
		return err
	}
	return nil
}

// countClicks replaces an earlier result only once the new one is whole.
func (w *work) countClicks(ctx context.Context, job Job, file sheet.File) (Result, error) {
	w.found(files.Findings{}, nil)
	clicks, err := results.Open(ctx, w.backend, file, job.ClickOptions, w.m.now())
	if err != nil {
		return Result{}, err
	}
	defer clicks.Close()
	result := Result{Only: job.ClickOptions.Only}
	err = durable.Write(w.m.path(job.ID, outputFile), func(output io.Writer) (err error) {
		result.Clicks, err = clicks.Run(ctx, output, w.watcher())
		return err
	})
	w.found(clicks.Findings, nil)
	return result, err
}
