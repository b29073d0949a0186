package sandbox_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cellarer/host/sandbox"
	"cellarer/sdk/abi"
)

// hold starts calls and keeps them inside the gate until release is called.
func hold(t *testing.T, m *sandbox.Module, calls int) (release func()) {
	t.Helper()
	var inside, done sync.WaitGroup
	proceed := make(chan struct{})
	inside.Add(calls)
	for i := range calls {
		input := fmt.Sprintf(`{"call":%d}`, i)
		r := request("run", input)
		r.Gate = func(_ context.Context, _ string, args []byte) ([]byte, error) {
			inside.Done()
			<-proceed
			return args, nil
		}
		done.Go(func() {
			if result, err := m.Call(t.Context(), r); err != nil || string(result.JSON) != input {
				t.Errorf("%s gave %s, %v", input, result.JSON, err)
			}
		})
	}
	inside.Wait()
	return func() { close(proceed); done.Wait() }
}

func TestAFullPluginDelaysOnlyItsOwnCallsInThatDatabase(t *testing.T) {
	box := newSandbox(t, sandbox.Limits{Calls: 2})
	full, other := load(t, box, forwarding()), load(t, box, forwarding())
	release := hold(t, full, 2)
	ctx, cancel := context.WithTimeout(t.Context(), soon)
	defer cancel()
	_, err := full.Call(ctx, request("run", `{}`))
	wantError(t, err, abi.CodeTimeout, "time limit")
	wantJSON(t, other, request("run", `{}`), `{}`)
	elsewhere := request("run", `{}`)
	elsewhere.Database = "another"
	wantJSON(t, full, elsewhere, `{}`)
	release()
	wantJSON(t, full, request("run", `{}`), `{}`)
}

func TestSpinningCallsLeaveRoomForOthers(t *testing.T) {
	box := newSandbox(t, sandbox.Limits{})
	m, other := probe(t, box), load(t, box, forwarding())
	ctx, cancel := context.WithCancel(t.Context())
	var spinning, done sync.WaitGroup
	for range 16 {
		spinning.Add(1)
		r := request("spin", `{}`)
		r.Progress = func(abi.Progress) { spinning.Done() }
		done.Go(func() {
			_, err := m.Call(ctx, r)
			wantError(t, err, abi.CodeUnavailable, "cancelled")
		})
	}
	spinning.Wait()
	wantJSON(t, other, request("run", `{}`), `{}`)
	wantJSON(t, m, request("churn", `{"n":20}`), `{"n":20}`)
	cancel()
	done.Wait()
}

func TestNestedCallsNeverWaitAndAreLimitedInDepth(t *testing.T) {
	m := load(t, newSandbox(t, sandbox.Limits{Calls: 1}), forwarding())
	depth := 0
	r := request("run", `{}`)
	r.Gate = func(ctx context.Context, _ string, _ []byte) ([]byte, error) {
		depth++
		result, err := m.Call(ctx, r)
		return result.JSON, err
	}
	_, err := m.Call(t.Context(), r)
	wantError(t, err, abi.CodeLimit, "nested more than 4 deep")
	wantEqual(t, depth, 4)
}

func TestWhatIsIdleIsReleased(t *testing.T) {
	onBothMemories(t, sandbox.Limits{}, func(t *testing.T, box *sandbox.Sandbox) {
		resident := source(forwarding())
		resident.Builtin = true
		m, kept := box.Module(source(forwarding())), box.Module(resident)
		wantEqual(t, box.Loaded(), 0)
		hold(t, m, 5)()
		hold(t, kept, 1)()
		box.Sweep(time.Now())
		wantEqual(t, m.Idle(), 5)
		box.Sweep(time.Now().Add(time.Minute))
		wantEqual(t, m.Idle(), 1)
		box.Sweep(time.Now().Add(time.Hour))
		wantEqual(t, [3]int{box.Loaded(), m.Idle(), kept.Idle()}, [3]int{1, 0, 1})
		wantJSON(t, m, request("run", `{}`), `{}`)
	})
}

func TestScriptsShareOneInterpreterWhileAnyIsLoaded(t *testing.T) {
	var reads atomic.Int32
	box := sandbox.New(sandbox.Options{JavaScript: func(context.Context) ([]byte, error) {
		reads.Add(1)
		return forwarding(), nil
	}})
	defer box.Close()
	script := source(nil)
	script.JavaScript = true
	for round := range int32(2) {
		for range 3 {
			wantJSON(t, box.Module(script), request("run", `{}`), `{}`)
			box.Sweep(time.Now().Add(time.Minute))
		}
		wantEqual(t, reads.Load(), round+1)
		box.Sweep(time.Now().Add(time.Hour))
	}
}

func TestTheLeastRecentlyUsedPluginsAreUnloaded(t *testing.T) {
	box := newSandbox(t, sandbox.Limits{Loaded: 2})
	for range 4 {
		load(t, box, forwarding())
	}
	last := load(t, box, forwarding())
	box.Sweep(time.Now())
	// The sandbox's own sweep may have taken one first, and not have closed it yet.
	for giveUp := time.Now().Add(time.Minute); box.Loaded() > 2 && time.Now().Before(giveUp); {
		runtime.Gosched()
	}
	if box.Loaded() > 2 || last.Idle() != 1 {
		t.Errorf("%d are loaded, and the latest has %d instances", box.Loaded(), last.Idle())
	}
}

func TestReleaseWaitsForCallsInFlight(t *testing.T) {
	box := newSandbox(t, sandbox.Limits{})
	m := load(t, box, forwarding())
	finish := hold(t, m, 3)
	m.Release()
	wantEqual(t, box.Loaded(), 1)
	finish()
	wantEqual(t, box.Loaded(), 0)
}

func TestCallsNeverFailWhileTheModuleIsReleased(t *testing.T) {
	onBothMemories(t, sandbox.Limits{Calls: 4}, func(t *testing.T, box *sandbox.Sandbox) {
		m := box.Module(source(forwarding()))
		var callers sync.WaitGroup
		for caller := range 8 {
			callers.Go(func() {
				for i := range 100 {
					input := fmt.Sprintf(`{"caller":%d,"i":%d}`, caller, i)
					if result, err := m.Call(t.Context(), request("run", input)); err != nil || string(result.JSON) != input {
						t.Errorf("%s gave %s, %v", input, result.JSON, err)
					}
					if i%20 == caller {
						m.Release()
						box.Sweep(time.Now().Add(time.Minute))
					}
				}
			})
		}
		callers.Wait()
	})
}

func TestCallersShareOneLoadWhichOutlivesThem(t *testing.T) {
	var reads atomic.Int32
	proceed := make(chan struct{})
	m := newSandbox(t, sandbox.Limits{}).Module(sandbox.Source{Read: func(context.Context) ([]byte, error) {
		reads.Add(1)
		<-proceed
		return forwarding(), nil
	}})
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := m.Manifest(gone)
	wantError(t, err, abi.CodeUnavailable, "cancelled")
	if !strings.Contains(err.Error(), "still being compiled") {
		t.Errorf("%v does not say why it waited", err)
	}
	close(proceed)
	hold(t, m, 4)()
	wantEqual(t, reads.Load(), 1)
}
