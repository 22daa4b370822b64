package clicks

import "time"

// Health says whether clicks reach the store.
type Health struct {
	// Backlog is the bytes that wait, of the Room that the journal has.
	Backlog, Room int64
	// Failure is why the last shipment failed, or nil.
	Failure error
	// Lost counts from the start. LostAt is zero if it is 0.
	Lost   int64
	LostAt time.Time
}

// Health does no I/O.
func (r *Recorder) Health() Health {
	health := Health{Backlog: r.Backlog(), Room: r.JournalSize, Lost: r.Lost.Load()}
	if failure := r.failure.Load(); failure != nil {
		health.Failure = *failure
	}
	if health.Lost > 0 {
		health.LostAt = time.Unix(r.lostAt.Load(), 0)
	}
	return health
}

// noteShipment keeps the outcome of a shipment, and logs the end of a run of failures.
func (r *Recorder) noteShipment(err error) {
	if err != nil {
		r.failure.Store(&err)
	} else if r.failure.Swap(nil) != nil {
		r.Log.Info("the store takes clicks again")
	}
}
