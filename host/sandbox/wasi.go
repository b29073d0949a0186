package sandbox

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"math"
	"strings"
	"time"
)

// This WASI keeps no state, so that a restored instance finds it as the
// snapshot did. There are clocks, random numbers and two streams that lead to
// the log; there are no arguments, environment, files or sockets.

const wasiModule = "wasi_snapshot_preview1"

const (
	errnoSuccess       = 0
	errnoBadDescriptor = 8
	errnoInvalid       = 28
)

const (
	standardInput = iota
	standardOutput
	standardError
)

const clockRealtime = 0

var littleEndian = binary.LittleEndian

// epoch is the zero of the monotonic clock. It lies before every snapshot, and
// is not the present, because guests take a reading of zero for a failure.
var epoch = time.Now().Add(-time.Second)

// wasiCall adapts a function that returns an error number.
func wasiCall(params string, run func(ctx context.Context, c *call, args []uint64) uint64) hostFunction {
	return hostFunction{params + ":i", func(ctx context.Context, c *call, stack []uint64) { stack[0] = run(ctx, c, stack) }}
}

func wasiAnswer(params string, errno uint64) hostFunction {
	return wasiCall(params, func(context.Context, *call, []uint64) uint64 { return errno })
}

func wasiImport(name, signature string) hostFunction {
	if f, ok := wasiImports[name]; ok {
		return f
	}
	// Every other function is about a descriptor, and none is open.
	params, _, _ := strings.Cut(signature, ":")
	return wasiAnswer(params, errnoBadDescriptor)
}

var wasiImports = map[string]hostFunction{
	"args_get":          wasiAnswer("ii", errnoSuccess),
	"args_sizes_get":    wasiCall("ii", emptyList),
	"environ_get":       wasiAnswer("ii", errnoSuccess),
	"environ_sizes_get": wasiCall("ii", emptyList),
	"sched_yield":       wasiAnswer("", errnoSuccess),
	"clock_res_get": wasiCall("ii", func(_ context.Context, c *call, args []uint64) uint64 {
		littleEndian.PutUint64(c.view(args[1], 8), uint64(time.Microsecond))
		return errnoSuccess
	}),
	"clock_time_get": wasiCall("iIi", func(_ context.Context, c *call, args []uint64) uint64 {
		littleEndian.PutUint64(c.view(args[2], 8), uint64(readClock(uint32(args[0]))))
		return errnoSuccess
	}),
	"random_get":    wasiCall("ii", fillRandom),
	"fd_write":      wasiCall("iiii", writeStream),
	"fd_fdstat_get": wasiCall("ii", describeStream),
	"poll_oneoff":   wasiCall("iiii", sleep),
	"proc_exit": {"i:", func(_ context.Context, c *call, stack []uint64) {
		if uint32(stack[0]) == 0 {
			c.abort(errFinished)
		}
		c.abort(fault("exited with status %d", uint32(stack[0])))
	}},
}

func emptyList(_ context.Context, c *call, args []uint64) uint64 {
	clear(c.view(args[0], 4))
	clear(c.view(args[1], 4))
	return errnoSuccess
}

// readClock counts in whole microseconds, which blunts timing attacks.
func readClock(id uint32) time.Duration {
	if id == clockRealtime {
		return time.Duration(time.Now().UnixMicro()) * time.Microsecond
	}
	return time.Since(epoch).Truncate(time.Microsecond)
}

func fillRandom(ctx context.Context, c *call, args []uint64) uint64 {
	const step = 1 << 20
	for rest := c.view(args[0], args[1]); ; rest = rest[step:] {
		_, _ = rand.Read(rest[:min(len(rest), step)]) // documented never to fail
		if len(rest) <= step {
			return errnoSuccess
		}
		c.yield(ctx)
	}
}

func writeStream(_ context.Context, c *call, args []uint64) uint64 {
	const vectorSize, maxVectors = 8, 1024
	stream, count := uint32(args[0]), uint32(args[2])
	if stream != standardOutput && stream != standardError {
		return errnoBadDescriptor
	}
	if count > maxVectors {
		return errnoInvalid
	}
	var written uint32
	for vectors := c.view(args[1], uint64(count)*vectorSize); len(vectors) > 0; vectors = vectors[vectorSize:] {
		data := c.view(uint64(littleEndian.Uint32(vectors)), uint64(littleEndian.Uint32(vectors[4:])))
		c.log.write(data)
		written += uint32(len(data))
	}
	littleEndian.PutUint32(c.view(args[3], 4), written)
	return errnoSuccess
}

func describeStream(_ context.Context, c *call, args []uint64) uint64 {
	const statSize, characterDevice = 24, 2
	if uint32(args[0]) > standardError {
		return errnoBadDescriptor
	}
	stat := c.view(args[1], statSize)
	clear(stat)
	stat[0] = characterDevice
	return errnoSuccess
}

// sleep is poll_oneoff for one subscription to a clock, which is all that a
// guest without descriptors can wait for.
func sleep(ctx context.Context, c *call, args []uint64) uint64 {
	const subscriptionSize, eventSize, tagClock, flagAbsolute = 48, 32, 0, 1
	if uint32(args[2]) != 1 {
		return errnoInvalid
	}
	subscription := c.view(args[0], subscriptionSize)
	if subscription[8] != tagClock {
		return errnoBadDescriptor
	}
	userData := littleEndian.Uint64(subscription)
	duration := time.Duration(min(littleEndian.Uint64(subscription[24:]), math.MaxInt64))
	if subscription[40]&flagAbsolute != 0 {
		duration -= readClock(littleEndian.Uint32(subscription[16:]))
	}
	c.wait(func() {
		select {
		case <-time.After(duration):
		case <-ctx.Done():
		}
	})
	c.yield(ctx)
	event := c.view(args[1], eventSize)
	clear(event)
	littleEndian.PutUint64(event, userData)
	littleEndian.PutUint32(c.view(args[3], 4), 1)
	return errnoSuccess
}
