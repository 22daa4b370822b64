package codes

import "time"

// Memory is what a node keeps in its data folder, where restoring the store does
// not reach it. The zero Memory is that of a folder which is new to the store.
type Memory struct {
	// Serial and At are those of the node's last checkpoint.
	Serial int64     `json:"serial"`
	At     time.Time `json:"at,omitzero"`
	// Leased is the end of the node's last lease. Only a restore takes the store's
	// counters below it.
	Leased uint64 `json:"leased,omitempty"`
	// Ceiling is above every number that the node has given out, or may give out
	// before its next checkpoint.
	Ceiling uint64 `json:"ceiling,omitempty"`
}
