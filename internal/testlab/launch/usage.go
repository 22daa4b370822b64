package launch

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// CPUTime returns the user and system time used so far, by all threads. It needs Linux.
func (p *Process) CPUTime() (time.Duration, error) {
	const tick = 10 * time.Millisecond // USER_HZ, which Linux fixes at 100.
	stat, err := p.readProc("stat")
	if err != nil {
		return 0, err
	}
	// Fields are counted from after the program's name, which may have spaces.
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	var user, system time.Duration
	_, err = fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	return (user + system) * tick, err
}

// PeakMemory returns the largest resident size since the start, in bytes. It needs Linux.
func (p *Process) PeakMemory() (int64, error) {
	peak, err := PeakMemoryOf(p.PID())
	if err != nil {
		return 0, p.Failure(fmt.Sprintf("is gone (%v)", err))
	}
	return peak, nil
}

// PeakMemoryOf is PeakMemory for any running process.
func PeakMemoryOf(pid int) (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, value, _ := strings.Cut(string(status), "VmHWM:")
	var kib int64
	_, err = fmt.Sscan(value, &kib)
	return kib << 10, err
}

func (p *Process) readProc(file string) (string, error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.PID(), file))
	if err != nil {
		return "", p.Failure(fmt.Sprintf("is gone (%v)", err))
	}
	return string(text), nil
}
