package sandbox

import (
	"cmp"
	"time"
)

// Limits bounds what plugins may use. A zero field takes its default.
type Limits struct {
	// Time is how long a call may take, with its requests of the gate: 30 s.
	Time time.Duration
	// Memory is the most bytes that an instance may have, and again the most
	// that the host holds for it behind handles: 256 MiB.
	Memory int
	// Output is the most bytes that a call may return: 16 MiB.
	Output int
	// Calls is how many calls of one plugin run at once for one database: 64.
	Calls int
	// Loaded is how many plugins stay in memory while they are not in use: 32.
	Loaded int
}

const defaultMemory, defaultOutput, defaultCalls = 256 << 20, 16 << 20, 64

func (l Limits) withDefaults() Limits {
	return Limits{
		Time:   cmp.Or(l.Time, 30*time.Second),
		Memory: cmp.Or(l.Memory, defaultMemory),
		Output: cmp.Or(l.Output, defaultOutput),
		Calls:  cmp.Or(l.Calls, defaultCalls),
		Loaded: cmp.Or(l.Loaded, 32),
	}
}

// MaxModuleBytes is the size of the largest file that is taken for a plugin.
const MaxModuleBytes = 64 << 20

const (
	// maxDepth is how many calls may be inside one another.
	maxDepth = 4
	// growthShares is how many times Limits.Memory the calls of one plugin may
	// take together, by growing or behind handles.
	growthShares = 4
	// maxCompiles bounds the memory that compiling takes.
	maxCompiles = 4

	maxLogBytes      = 64 << 10
	maxContentParts  = 1000
	maxProgress      = 1000
	maxProgressBytes = 1 << 10
	maxErrorBytes    = 8 << 10

	// freeRun is how long a call computes before it takes turns with the other
	// long calls of its plugin.
	freeRun = 10 * time.Millisecond

	instanceIdle = 20 * time.Second
	moduleIdle   = 5 * time.Minute
	sweepEvery   = 10 * time.Second
)
