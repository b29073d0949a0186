package entities

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"

	"cellarer/host/database"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

const (
	// receiptLife is how long an idempotency key is remembered.
	receiptLife = 7 * 24 * time.Hour
	longestKey  = 200
)

// receipt is the outcome of a call that had an idempotency key.
type receipt struct {
	Result  *abi.Written `json:"result"`
	Failure *abi.Error   `json:"failure,omitempty"`
}

var (
	expireReceipts = state("DELETE FROM " + database.ReceiptsTable + " WHERE actor = $1 AND at < $2")
	// claimReceipt waits, in PostgreSQL, for a call with the same key that is still running.
	claimReceipt = state("INSERT INTO " + database.ReceiptsTable + " (actor, key, at, request) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING")
	readReceipt  = state("SELECT request, result FROM " + database.ReceiptsTable + " WHERE actor = $1 AND key = $2 AND result IS NOT NULL")
	keepReceipt  = state("UPDATE " + database.ReceiptsTable + " SET result = $3 WHERE actor = $1 AND key = $2")
)

// claimReceipt reports whether the call has been made before, and then takes over its outcome.
func (w *writer) claimReceipt(ctx context.Context) (repeated bool, err error) {
	if w.idempotencyKey == "" || w.dryRun {
		return false, nil
	}
	if len(w.idempotencyKey) > longestKey || strings.Contains(w.idempotencyKey, "\x00") {
		return false, invalid("", "idempotency_key is text of %d bytes at most", longestKey)
	}
	sum := sha256.Sum256(appendValue([]byte(w.Tool), w.request))
	actor, key, request := value.Text(w.Caller.User), value.Text(w.idempotencyKey), value.Text(hex.EncodeToString(sum[:]))
	read := w.statement(readReceipt, actor, key)
	read.Row = func(cells []value.Value) error {
		if cells[0] != request {
			return conflict("use a new key for each new write", "this idempotency_key has been used for another call")
		}
		var kept receipt
		if _, err := json.Parse([]byte(cells[1].Text), &kept, json.UseNumber); err != nil {
			return err
		}
		repeated, w.result, w.failure = true, kept.Result, kept.Failure
		w.result.Repeated = true
		return nil
	}
	err = w.flush(ctx, w.statement(expireReceipts, actor, value.Integer(w.now.Add(-receiptLife).UnixMicro())),
		w.statement(claimReceipt, actor, key, value.Integer(w.now.UnixMicro()), request), read)
	return repeated, err
}

func (w *writer) keepReceipt() {
	if w.idempotencyKey != "" {
		outcome := appendValue(nil, receipt{w.result, w.failure})
		w.queue = append(w.queue, w.statement(keepReceipt, value.Text(w.Caller.User), value.Text(w.idempotencyKey), value.Text(string(outcome))))
	}
}
