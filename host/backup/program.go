package backup

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"

	"cellarer/sdk/abi"
)

// longestComplaint is how much of a program's standard error is kept.
const longestComplaint = 2000

// sharedOptions are those of a URL that libpq reads as pgx does. It refuses any that it does not know.
var sharedOptions = []string{
	"host", "port", "user", "dbname", "passfile", "service", "options", "connect_timeout", "target_session_attrs", "krbsrvname",
	"sslmode", "sslcert", "sslkey", "sslrootcert", "sslsni", "sslnegotiation", "channel_binding", "require_auth",
}

// program is one of PostgreSQL's client programs.
type program struct {
	*exec.Cmd

	complaint complaint
}

func newProgram(ctx context.Context, name string, args ...string) (*program, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, abi.Errorf(abi.CodeUnavailable, "%s is not on PATH", name).
			WithHint("install PostgreSQL's client programs (postgresql-client), of the server's version or newer")
	}
	p := &program{Cmd: exec.CommandContext(ctx, path, args...)}
	p.Args[0], p.Stderr = name, &p.complaint
	return p, nil
}

// connectedProgram passes the password in the environment, as anyone may read a command line.
func connectedProgram(ctx context.Context, location, name string, args ...string) (*program, error) {
	config, err := postgresConfig(location)
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(location)
	if err != nil {
		return nil, abi.Errorf(abi.CodeInvalid, "the PostgreSQL URL is malformed")
	}
	if address.User != nil {
		address.User = url.User(address.User.Username())
	}
	options := address.Query()
	for option := range options {
		if !slices.Contains(sharedOptions, option) {
			options.Del(option)
		}
	}
	address.RawQuery = strings.ReplaceAll(options.Encode(), "+", "%20") // libpq takes a plus for itself
	p, err := newProgram(ctx, name, append(args, "--no-password", "--dbname="+address.String())...)
	if err != nil {
		return nil, err
	}
	p.Env = append(os.Environ(), "PGAPPNAME=cellarer", fmt.Sprint("PGCONNECT_TIMEOUT=", int(lockWait.Seconds())))
	if password := config.ConnConfig.Password; password != "" {
		p.Env = append(p.Env, "PGPASSWORD="+password)
	}
	return p, nil
}

func (p *program) run() error { return p.explain(p.Run()) }

func (p *program) explain(err error) error {
	if err == nil {
		return nil
	}
	if said := strings.TrimSpace(string(p.complaint)); said != "" {
		return fmt.Errorf("%s failed: %s", p.Args[0], said)
	}
	return fmt.Errorf("%s failed: %w", p.Args[0], err)
}

// complaint keeps the end of what is written to it.
type complaint []byte

func (c *complaint) Write(p []byte) (int, error) {
	*c = append(*c, p...)
	*c = (*c)[max(0, len(*c)-longestComplaint):]
	return len(p), nil
}
