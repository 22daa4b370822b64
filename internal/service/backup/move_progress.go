package backup

import (
	"sync"
	"time"

	"duan/internal/store/storecopy"
)

// MoveProgress is how far a move has got.
type MoveProgress struct {
	Stage string `json:"stage" doc:"Such as copying links, verifying statistics, switching, and at last moved."`
	// Percent and SecondsLeft are estimates.
	Percent     int    `json:"percent" doc:"Of the whole move."`
	SecondsLeft int64  `json:"secondsLeft,omitempty" doc:"An estimate. Left out while there is none."`
	MovedTo     string `json:"movedTo,omitempty" doc:"In the last line: the new store, without its user and password."`
	PauseMillis int64  `json:"pauseMilliseconds,omitempty" doc:"In the last line: how long writes had to wait."`
}

const (
	// verifyingCost is about how long verifying a thing takes, if copying it takes 1.
	verifyingCost = 0.3
	// rateWindow is how far back the rate is measured, since a move that resumes starts fast.
	rateWindow = 30 * time.Second
)

// sample is the work that was done by some time.
type sample struct {
	at   time.Time
	work float64
}

// meter estimates the progress of a move. It is safe for concurrent use.
type meter struct {
	now func() time.Time

	mu    sync.Mutex
	stage string
	// things is how many the store had at the start.
	things           float64
	copied, verified float64
	samples          []sample
}

func (m *meter) begin(things int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.things = float64(things)
}

func (m *meter) enter(stage string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stage = stage
}

// report is a storecopy.Report.
func (m *meter) report(stage storecopy.Stage, done int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stage = stage.String()
	if stage.Verifying {
		m.verified += float64(done)
	} else {
		m.copied += float64(done)
	}
}

// read is called about once a second.
func (m *meter) read() MoveProgress {
	m.mu.Lock()
	defer m.mu.Unlock()
	things := max(m.things, m.copied, m.verified, 1)
	latest := sample{at: m.now(), work: m.copied + verifyingCost*m.verified}
	left := verifyingCost * (things - m.verified)
	if m.verified == 0 {
		left += things - m.copied
	}
	p := MoveProgress{Stage: m.stage, Percent: min(99, int(100*latest.work/(latest.work+left)))}
	m.samples = append(m.samples, latest)
	for latest.at.Sub(m.samples[0].at) > rateWindow {
		m.samples = m.samples[1:]
	}
	if oldest := m.samples[0]; latest.work > oldest.work {
		p.SecondsLeft = 1 + int64(left/(latest.work-oldest.work)*latest.at.Sub(oldest.at).Seconds())
	}
	return p
}
