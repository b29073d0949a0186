package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	toolboxPackage = "@toolbox-sdk/server@1.12.0"
	dbhubPackage   = "@bytebase/dbhub@1.4.0"
	// peerMapSize lets a peer map all of its SQLite file, as a tuned one would.
	peerMapSize = "2000000000"
)

// installPeer installs an npm package in the cache, unless the file that
// matches the pattern is there already, and returns that file.
func installPeer(ctx context.Context, cache, spec, pattern string) (string, error) {
	folder := filepath.Join(cache, strings.NewReplacer("@", "", "/", "-").Replace(spec))
	pattern = filepath.Join(folder, "node_modules", pattern)
	if found, _ := filepath.Glob(pattern); len(found) > 0 {
		return found[0], nil
	}
	if _, err := output(ctx, "npm", "install", "--prefix", folder, "--no-audit", "--no-fund", "--ignore-scripts", spec); err != nil {
		return "", fmt.Errorf("the peers need npm and Node 22 or later: %w", err)
	}
	if found, _ := filepath.Glob(pattern); len(found) > 0 {
		return found[0], nil
	}
	return "", fmt.Errorf("%s has no build for this machine; leave it out with --servers", spec)
}

// toolbox is asked through one tool for each workload, a statement with bound parameters.
type toolbox struct{}

type toolboxTool struct {
	Kind        string              `json:"kind"`
	Source      string              `json:"source"`
	Description string              `json:"description"`
	Statement   string              `json:"statement"`
	Parameters  []map[string]string `json:"parameters,omitempty"`
}

func (t *trial) setUpToolbox(ctx context.Context, s *server, port string) error {
	// The package's launcher would put Node between the benchmark and the process that it measures.
	binary, err := installPeer(ctx, t.cache, toolboxPackage, "@toolbox-sdk/server-*/bin/toolbox*")
	if err != nil {
		return err
	}
	source, err := toolboxSource(t.engineName, s.source)
	if err != nil {
		return err
	}
	tools := map[string]toolboxTool{}
	for _, w := range t.shop.workloads() {
		tool := toolboxTool{Kind: t.engineName + "-sql", Source: "shop", Description: w.title, Statement: w.sql[t.engineName]}
		for i, value := range w.params(w.draw(rand.New(rand.NewPCG(0, 0)))) {
			kind := map[string]string{"int": "integer", "float64": "float", "string": "string"}[fmt.Sprintf("%T", value)]
			tool.Parameters = append(tool.Parameters, map[string]string{"name": parameterName(i), "type": kind, "description": kind})
		}
		tools["w"+w.name] = tool
	}
	config := filepath.Join(t.scratch, "toolbox.yaml")
	s.dialect, s.endpoint.path = toolbox{}, "/mcp"
	s.command = []string{binary, "--config", config, "--address", loopback, "--port", port, "--disable-version-check", "--disable-reload", "--log-level", "ERROR"}
	return os.WriteFile(config, fmt.Appendf(nil, `{"sources": {"shop": %s}, "tools": %s}`, jsonText(source), jsonText(tools)), 0o600)
}

func toolboxSource(engineName, source string) (map[string]string, error) {
	if engineName == sqliteName {
		return map[string]string{"kind": "sqlite", "database": source + "?_pragma=synchronous(FULL)&_pragma=mmap_size(" + peerMapSize + ")"}, nil
	}
	address, err := url.Parse(source)
	if err != nil {
		return nil, err
	}
	password, _ := address.User.Password()
	return map[string]string{
		"kind": "postgres", "host": address.Hostname(), "port": cmp.Or(address.Port(), "5432"), "database": address.Path[1:],
		// Toolbox insists on a password, even where the server asks for none.
		"user": address.User.Username(), "password": cmp.Or(password, "none"),
	}, nil
}

func parameterName(i int) string { return "p" + strconv.Itoa(i+1) }

func (toolbox) request(w *workload, d draw) (tool, arguments string) {
	var members []string
	for i, value := range w.params(d) {
		members = append(members, `"`+parameterName(i)+`":`+jsonText(value))
	}
	return "w" + w.name, "{" + strings.Join(members, ",") + "}"
}

func (toolbox) rows(text []byte) ([]row, error) {
	var r row
	err := json.Unmarshal(text, &r)
	return []row{r}, err
}

// dbhub is sent SQL with the values written into it.
type dbhub struct{ engineName string }

func (t *trial) setUpDBHub(ctx context.Context, s *server, port string) error {
	script, err := installPeer(ctx, t.cache, dbhubPackage, "@bytebase/dbhub/dist/index.js")
	dsn := s.source
	if t.engineName == sqliteName {
		dsn = "sqlite://" + s.source
		s.tuning = `{"sql":"PRAGMA synchronous = FULL; PRAGMA mmap_size = ` + peerMapSize + `"}`
	}
	s.dialect, s.endpoint.path = dbhub{t.engineName}, "/mcp"
	s.command = []string{"node", script, "--transport", "http", "--host", loopback, "--port", port, "--dsn", dsn}
	return err
}

func (h dbhub) request(w *workload, d draw) (tool, arguments string) {
	statement := w.sql[h.engineName]
	for i, value := range w.params(d) {
		literal := fmt.Sprint(value)
		if _, isText := value.(string); isText {
			literal = "'" + literal + "'" // The shop's text holds no quote.
		}
		statement = strings.Replace(statement, "$"+strconv.Itoa(i+1), literal, 1)
	}
	return "execute_sql", `{"sql":` + jsonText(statement) + "}"
}

func (dbhub) rows(text []byte) ([]row, error) {
	var result struct {
		Data struct{ Statements [1]struct{ Rows []row } }
	}
	err := json.Unmarshal(text, &result)
	return result.Data.Statements[0].Rows, err
}
