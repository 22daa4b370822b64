package port

import "sync/atomic"

// maxIdleWorkers bounds the goroutines that wait for a connection.
const maxIdleWorkers = 64

// workers uses goroutines again. A new one spends a twentieth of a visit over TLS on growing its stack.
type workers struct {
	// jobs is closed once no more will come.
	jobs chan func()
	idle atomic.Int32
}

// run starts a job at once, on an idle goroutine or else a new one.
func (w *workers) run(job func()) {
	select {
	case w.jobs <- job:
	default:
		go w.work(job)
	}
}

func (w *workers) work(job func()) {
	for job != nil {
		job()
		job = w.next()
	}
}

// next waits for a job. It returns nil if this goroutine is not needed.
func (w *workers) next() func() {
	defer w.idle.Add(-1)
	if w.idle.Add(1) > maxIdleWorkers {
		return nil
	}
	return <-w.jobs
}
