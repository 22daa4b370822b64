package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// What is watched over a long run is a sawtooth. So the run is cut into parts,
	// and their peaks are compared.
	parts = 5
	// steadyMargin allows for peaks that differ by chance.
	steadyMargin = 1.15
)

// peaks is the largest reading in each part of a run.
type peaks [parts]int64

// watch takes a reading once a second.
func watch(length time.Duration, read func() (int64, error)) (p peaks, err error) {
	start := time.Now()
	for elapsed := time.Duration(0); elapsed < length; elapsed = time.Since(start) {
		reading, err := read()
		if err != nil {
			return p, err
		}
		part := elapsed * parts / length
		p[part] = max(p[part], reading)
		time.Sleep(time.Second)
	}
	return p, nil
}

// grows compares the last part with the first three.
func (p peaks) grows(allowance int64) bool {
	return float64(p[parts-1]-allowance) > steadyMargin*float64(slices.Max(p[:3]))
}

func (p peaks) verdict(allowance int64) string {
	if p.grows(allowance) {
		return "GROWS"
	}
	return "level"
}

func (p peaks) in(unit int64) string {
	var readings []string
	for _, peak := range p {
		readings = append(readings, fmt.Sprint((peak+unit/2)/unit))
	}
	return strings.Join(readings, ", ")
}

// String is for sizes in bytes.
func (p peaks) String() string { return p.in(1e6) + " MB" }
