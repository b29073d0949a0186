package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const (
	memoryInterval = 50 * time.Millisecond
	// clockTick is the unit of CPU time in /proc on every Linux architecture that Go supports.
	clockTick = 10 * time.Millisecond
)

// process is a running program whose memory is watched.
type process struct {
	cmd    *exec.Cmd
	output bytes.Buffer
	cancel context.CancelFunc
	done   chan struct{}
	err    error
	// peak is the most memory that was resident, and peakOwn the most without
	// mapped files, which the system can drop at will. Both are in bytes.
	peak, peakOwn atomic.Int64
}

func startProcess(ctx context.Context, command []string) (*process, error) {
	ctx, cancel := context.WithCancel(ctx)
	p := &process{cmd: exec.CommandContext(ctx, command[0], command[1:]...), cancel: cancel, done: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = &p.output, &p.output
	p.cmd.Env = append(os.Environ(), "TZ=UTC")
	p.cmd.Cancel = func() error { return p.cmd.Process.Signal(os.Interrupt) }
	p.cmd.WaitDelay = 10 * time.Second
	if err := p.cmd.Start(); err != nil {
		cancel()
		return nil, err
	}
	go func() {
		p.err = p.cmd.Wait()
		cancel()
		close(p.done)
	}()
	go p.watchMemory()
	return p, nil
}

func (p *process) watchMemory() {
	ticker := time.NewTicker(memoryInterval)
	defer ticker.Stop()
	for {
		select {
		case <-p.done:
			return
		case <-ticker.C:
			status := p.proc("status")
			p.peak.Store(max(p.peak.Load(), statusBytes(status, "VmHWM")))
			p.peakOwn.Store(max(p.peakOwn.Load(), statusBytes(status, "RssAnon")))
		}
	}
}

// wait returns how the process ended, with what it printed if it failed.
func (p *process) wait() error {
	<-p.done
	if p.err != nil {
		return fmt.Errorf("%s: %w\n%s", p.cmd.Path, p.err, &p.output)
	}
	return nil
}

func (p *process) stop() {
	p.cancel()
	<-p.done
}

// proc returns a file of the process in /proc, or nothing where there is none.
func (p *process) proc(name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, name))
	return string(text)
}

func (p *process) resident() int64 { return statusBytes(p.proc("status"), "VmRSS") }

func statusBytes(status, field string) int64 {
	_, rest, _ := strings.Cut(status, field+":")
	value, _, _ := strings.Cut(rest, "kB")
	kilobytes, _ := strconv.ParseInt(strings.TrimSpace(value), 10, 64)
	return kilobytes << 10
}

// cpu is the time that the process has spent so far, in user and kernel mode.
func (p *process) cpu() time.Duration {
	stat := p.proc("stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	const userField, kernelField = 11, 12
	if len(fields) <= kernelField {
		return 0
	}
	user, _ := strconv.Atoi(fields[userField])
	kernel, _ := strconv.Atoi(fields[kernelField])
	return time.Duration(user+kernel) * clockTick
}

// output runs a command to its end and returns its standard output.
func output(ctx context.Context, command ...string) (string, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	text, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &complaints)
	}
	return strings.TrimSpace(string(text)), nil
}
