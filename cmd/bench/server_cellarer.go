package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
)

// memberOwner is the employee whose customers and orders the member may read.
const memberOwner = 1

// cellarer runs the product's command line on one home folder.
type cellarer struct {
	binary, home string
}

func buildCellarer(ctx context.Context, folder string) (string, error) {
	binary := filepath.Join(folder, "cellarer.exe")
	_, err := output(ctx, "go", "build", "-o", binary, "cellarer/cmd/cellarer")
	return binary, err
}

func (c cellarer) command(args ...string) []string {
	return slices.Concat([]string{c.binary, "--home", c.home}, args)
}

// run runs commands in turn, and returns the output of the last.
func (c cellarer) run(ctx context.Context, commands ...[]string) (last string, err error) {
	for _, args := range commands {
		if last, err = output(ctx, c.command(args...)...); err != nil {
			return "", err
		}
	}
	return last, nil
}

func (t *trial) setUpCellarer(ctx context.Context, s *server, _ string) (err error) {
	s.dialect, s.endpoint.path = t.cellarer, "/shop"
	s.command = t.cellarer.command("serve", "--listen", s.endpoint.address, "--rate-limit", "0")
	if t.cpuProfile != "" {
		s.command = append(s.command, "--cpu-profile", fmt.Sprintf("%s-%s.pprof", t.cpuProfile, t.engineName))
	}
	s.endpoint.token, err = t.cellarer.run(ctx,
		[]string{"db", "attach", "shop", s.source, "--writable"},
		[]string{"user", "add", "shop", "admin", "--admin"},
		[]string{"token", "create", "shop", "admin", "--scope", "read,write"})
	return err
}

// member returns the same server as it answers a member under an indexed row rule.
func (c cellarer) member(ctx context.Context, admin *server) (*server, error) {
	const rule = "owner_id = $user.employee"
	token, err := c.run(ctx,
		[]string{"user", "add", "shop", "member", "--attr", "employee=" + strconv.Itoa(memberOwner)},
		[]string{"grant", "shop", "orders", "--to", "member", "--can", "read", "--where", rule},
		[]string{"grant", "shop", "customers", "--to", "member", "--can", "read", "--where", rule},
		[]string{"grant", "shop", "products", "--to", "member", "--can", "read"},
		[]string{"grant", "shop", "employees", "--to", "member", "--can", "read"},
		[]string{"token", "create", "shop", "member"})
	member := *admin
	member.name, member.endpoint.token = "member", token
	return &member, err
}

// memberWorkloads are the first two workloads over the rows that the member may read.
func (s *shop) memberWorkloads() []workload {
	owned := s.byOwner[memberOwner]
	one, latest := s.oneOrder(), s.latestOrders()
	one.draw = func(random *rand.Rand) draw { return draw{id: owned[random.IntN(len(owned))]} }
	latest.draw = func(random *rand.Rand) draw { return draw{id: int(s.orders[one.draw(random).id-1].customer)} }
	return []workload{one, latest}
}

func (cellarer) request(w *workload, d draw) (tool, arguments string) { return w.tool, w.arguments(d) }

// rows names an entity's key and the count of matches as the peers' SQL does.
func (cellarer) rows(text []byte) ([]row, error) {
	var result struct {
		Entity         row
		Entities, Rows []row
		Count          int
	}
	if err := json.Unmarshal(text, &result); err != nil {
		return nil, err
	}
	if result.Entity != nil {
		result.Entities = []row{result.Entity}
	}
	for _, entity := range result.Entities {
		entity["id"], entity["count"] = entity["_id"], result.Count
	}
	return append(result.Entities, result.Rows...), nil
}
