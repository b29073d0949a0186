package view

import (
	"context"
	"errors"
	"net/http"
	"os"
	"time"

	"cellarer/host/web/page"
	"cellarer/host/web/screen"
)

const (
	// mostTransfers is how many imports and exports a node works on at once. Others wait.
	mostTransfers = 4
	// transferTime ends before the server stops waiting for an answer.
	transferTime = 100 * time.Second
)

// withFile lets work use a temporary file, and then send, if it is not nil, read it. The file is gone when the request is.
func (s *server) withFile(v *screen.Visit, work func(context.Context, *os.File) error, send func(*os.File)) error {
	file, err := os.CreateTemp("", "cellarer-transfer-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	ctx, cancel := context.WithTimeout(v.Context(), transferTime)
	defer cancel()
	err = s.inTurn(ctx, func() error { return work(ctx, file) })
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return page.Refuse(http.StatusGatewayTimeout, v.T("That took too long, and was stopped. Try it with fewer rows."))
	case err == nil && send != nil:
		send(file)
	}
	return err
}

func (s *server) inTurn(ctx context.Context, work func() error) error {
	select {
	case s.transfers <- struct{}{}:
		defer func() { <-s.transfers }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}
