package main

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// watch reads a process's own usage from Linux's /proc until it ends; what wait(2) reports includes its children.
func watch(pid int) <-chan sample {
	const tick = 10 * time.Millisecond // the unit of /proc/PID/stat
	done := make(chan sample, 1)
	go func() {
		var last sample
		defer func() { done <- last }()
		for ; ; time.Sleep(2 * tick) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
			_, peak, _ := strings.Cut(string(status), "VmHWM:")
			fields := strings.Fields(string(stat))
			var kiB, user, system int
			if len(fields) < 15 {
				return
			}
			if _, err := fmt.Sscan(fields[13]+" "+fields[14]+" "+peak, &user, &system, &kiB); err != nil {
				return
			}
			last.peakMiB, last.cpu = float64(kiB)/1024, time.Duration(user+system)*tick
		}
	}()
	return done
}
