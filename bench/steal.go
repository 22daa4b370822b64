package main

import (
	"fmt"
	"os"
)

// hostTime is the ticks in which this machine's cores ran, and those in which they
// wanted to while its host ran something else.
type hostTime struct {
	ran, stolen int64
}

func readHostTime() (hostTime, error) {
	stat, err := os.ReadFile("/proc/stat")
	if err != nil {
		return hostTime{}, err
	}
	var user, nice, system, idle, waiting, hard, soft, stolen int64
	_, err = fmt.Sscanf(string(stat), "cpu %d %d %d %d %d %d %d %d", &user, &nice, &system, &idle, &waiting, &hard, &soft, &stolen)
	return hostTime{user + nice + system + hard + soft, stolen}, err
}

func (t hostTime) percentStolenSince(before hostTime) int64 {
	stolen := t.stolen - before.stolen
	return 100 * stolen / max(1, stolen+t.ran-before.ran)
}
