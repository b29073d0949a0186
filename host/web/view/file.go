package view

import (
	"context"
	"errors"
	"net/http"
	"os"
	"time"

	"cellarer/host/fair"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
)

const (
	// eachTransfers is how many imports and exports of one database run at once, while a node has fewer than crowdTransfers.
	eachTransfers, crowdTransfers = 2, 4
	// transferTime ends before the server stops waiting for an answer.
	transferTime = 100 * time.Second
)

var transferLimits = fair.Limits{Each: eachTransfers, Crowd: crowdTransfers, Own: 1, Pace: crowdTransfers, Waiting: 20, AllWaiting: 200, Patience: transferTime / 2}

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
	err = s.inTurn(ctx, v, func() error { return work(ctx, file) })
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return page.Refuse(http.StatusGatewayTimeout, v.T("That took too long, and was stopped. Try it with fewer rows."))
	case err == nil && send != nil:
		send(file)
	}
	return err
}

func (s *server) inTurn(ctx context.Context, v *screen.Visit, work func() error) error {
	place, err := s.transfers.Enter(ctx, v.Caller.Database)
	if err != nil {
		return v.Refused(err)
	}
	defer place.Leave()
	return work()
}
