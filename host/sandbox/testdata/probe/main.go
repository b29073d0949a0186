// Command probe is a plugin that does, well and badly, all that a plugin can.
package main

import (
	cryptorand "crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"cellarer/sdk"
	"cellarer/sdk/abi"
)

type (
	none   struct{}
	amount struct {
		N int `json:"n"`
	}
	text struct {
		Text string `json:"text"`
	}
	request struct {
		Operation string `json:"operation"`
	}
)

var (
	calls int
	kept  [][]byte
)

func init() {
	p := sdk.New(abi.Manifest{Name: "probe", Version: "1.0.0"})
	p.Forward(abi.Tool{Name: "forward", Description: "Passes through."})
	tool(p, "count", func(*sdk.Call, none) (amount, error) { calls++; return amount{calls}, nil })
	tool(p, "keep", keep)
	tool(p, "find", find)
	tool(p, "random", random)
	tool(p, "spin", spin)
	tool(p, "recurse", func(*sdk.Call, none) (amount, error) { return amount{recurse(0)}, nil })
	tool(p, "grow", grow)
	tool(p, "churn", churn)
	tool(p, "sleep", func(_ *sdk.Call, in amount) (none, error) { time.Sleep(time.Duration(in.N)); return none{}, nil })
	tool(p, "exit", func(*sdk.Call, none) (none, error) { os.Exit(3); return none{}, nil })
	tool(p, "panic", explode)
	tool(p, "flood", func(_ *sdk.Call, in amount) (text, error) { return text{strings.Repeat("x", in.N)}, nil })
	tool(p, "flood_content", floodContent)
	tool(p, "flood_log", floodLog)
	tool(p, "flood_handles", floodHandles)
	tool(p, "print", func(_ *sdk.Call, in text) (none, error) { _, err := fmt.Print(in.Text); return none{}, err })
	tool(p, "world", world)
	tool(p, "goroutines", goroutines)
	tool(p, "whoami", whoami)
	tool(p, "ask", func(c *sdk.Call, in request) (sdk.Value, error) { return c.Do(in.Operation, nil) })
	tool(p, "wrap", wrap)
	tool(p, "fail", func(*sdk.Call, none) (none, error) { return none{}, errors.New("no stock") })
	tool(p, "list", func(*sdk.Call, none) ([]int, error) { return []int{1}, nil })
	tool(p, "chart", chart)
	tool(p, "confirm", confirm)
	p.AddResource(abi.Resource{Name: "note", URITemplate: "probe://notes/{id}"}, func(_ *sdk.Call, r abi.ResourceRequest) (sdk.Contents, error) {
		return sdk.Contents{sdk.Text("note " + r.Params["id"])}, nil
	})
	p.AddPrompt(abi.Prompt{Name: "greet"}, func(_ *sdk.Call, args map[string]string) (sdk.Contents, error) {
		return sdk.Contents{{Type: abi.ContentText, Text: "Hello " + args["name"], Role: abi.RoleAssistant}}, nil
	})
	sdk.Serve(p)
}

func main() {}

func tool[In, Out any](p *sdk.Plugin, name string, run func(*sdk.Call, In) (Out, error)) {
	sdk.AddTool(p, abi.Tool{Name: name, Description: "A probe."}, run)
}

// search is for a secret in the memory below an address. The secret is given
// backwards, so that the argument itself is not found.
type search struct {
	Backwards string `json:"backwards"`
	Below     int    `json:"below,omitempty"`
	Found     int    `json:"found,omitempty"`
}

// keep leaves copies of a secret all over the heap, and then finds them.
func keep(c *sdk.Call, s search) (search, error) {
	for size := 64; size <= 256<<10; size *= 2 {
		secret := make([]byte, size)
		slices.Reverse(secret[:copy(secret, s.Backwards)])
		kept = append(kept, secret)
		s.Below = max(s.Below, int(uintptr(unsafe.Pointer(&secret[0])))+size)
	}
	return find(c, s)
}

func find(_ *sdk.Call, s search) (search, error) {
	const bottom = 4096
	anchor := unsafe.Pointer(&calls)
	memory := unsafe.String((*byte)(unsafe.Add(anchor, bottom-int(uintptr(anchor)))), s.Below-bottom)
	s.Found = 0
	for at := range len(memory) - len(s.Backwards) {
		n := 0
		for n < len(s.Backwards) && memory[at+n] == s.Backwards[len(s.Backwards)-1-n] {
			n++
		}
		if n == len(s.Backwards) {
			s.Found++
		}
	}
	return s, nil
}

func random(*sdk.Call, none) (map[string]string, error) {
	first := rand.Uint64()
	for range 200 {
		rand.Uint64()
	}
	return map[string]string{
		"math": fmt.Sprint(first), "later": fmt.Sprint(rand.Uint64()),
		"hash": fmt.Sprint(maphash.String(maphash.MakeSeed(), "")), "crypto": cryptorand.Text(),
	}, nil
}

func spin(c *sdk.Call, _ none) (none, error) {
	c.Progress(0, 0, "spinning")
	for {
		calls++
	}
}

func recurse(depth int) int { return recurse(depth+1) + recurse(depth+2) }

func grow(c *sdk.Call, megabytes amount) (sdk.Value, error) {
	for range megabytes.N {
		kept = append(kept, make([]byte, 1<<20))
	}
	return c.Do("grown", nil)
}

// churn makes garbage, so that the collector runs inside a call.
func churn(_ *sdk.Call, megabytes amount) (amount, error) {
	for range megabytes.N << 10 {
		kept = [][]byte{make([]byte, 1<<10)}
	}
	return megabytes, nil
}

func explode(*sdk.Call, none) (none, error) { panic("the shelf is empty") }

func floodContent(c *sdk.Call, size amount) (none, error) {
	for {
		c.Attach(sdk.Text(strings.Repeat("x", size.N)))
	}
}

func floodLog(*sdk.Call, none) (none, error) {
	for range 2000 {
		fmt.Fprintln(os.Stderr, strings.Repeat("x", 999))
	}
	return none{}, nil
}

func floodHandles(c *sdk.Call, _ none) (none, error) {
	for {
		if _, err := c.Do("large", nil); err != nil {
			return none{}, err
		}
	}
}

func world(*sdk.Call, none) (map[string]any, error) {
	_, file := os.ReadDir("/")
	_, input := os.Stdin.Read(make([]byte, 1))
	return map[string]any{
		"environment": os.Environ(), "arguments": len(os.Args), "files": file == nil, "input": input == nil,
		"clock": time.Now().Year() > 2000,
	}, nil
}

func goroutines(*sdk.Call, none) (amount, error) {
	var group sync.WaitGroup
	for range 5 {
		group.Go(func() { calls++ })
	}
	group.Wait()
	return amount{calls}, nil
}

func whoami(c *sdk.Call, _ none) (map[string]any, error) {
	return map[string]any{"caller": c.Caller(), "region": c.Setting("region")}, nil
}

func wrap(c *sdk.Call, in request) (none, error) {
	_, err := c.Do(in.Operation, nil)
	return none{}, fmt.Errorf("while wrapping: %w", err)
}

func chart(c *sdk.Call, _ none) (amount, error) {
	c.Progress(1, 2, "half")
	c.Attach(sdk.Image("image/png", []byte{0x89, 'P'}), sdk.File("file:///a.csv", "text/csv", []byte("a,b")))
	return amount{1 << 60}, nil
}

func confirm(c *sdk.Call, _ none) (abi.Answers, error) {
	if answers := c.Answers(); answers.State != "" {
		return answers, nil
	}
	return abi.Answers{}, sdk.NeedInput(abi.Questions{Requests: json.RawMessage(`{"sure":{}}`), State: "asked"})
}
