package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// call runs one tool as the admin, and reads its result.
func (c cellarer) call(ctx context.Context, tool, arguments string, result any) error {
	text, err := c.run(ctx, []string{"call", "shop", tool, arguments, "--as", "admin"})
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), result)
}

// addIndex creates an item of write_model, and returns its id and how long that took.
func (c cellarer) addIndex(ctx context.Context, item []byte) (id string, took time.Duration, err error) {
	var written struct{ IDs map[string]string }
	start := time.Now()
	err = c.call(ctx, "write_model", `{"create":[`+string(item)+`]}`, &written)
	return strings.Join(slices.Collect(maps.Values(written.IDs)), ""), time.Since(start), err
}

func (c cellarer) dropIndex(ctx context.Context, id string) error {
	return c.call(ctx, "write_model", `{"delete":[{"kind":"index","id":`+jsonText(id)+`}]}`, new(struct{}))
}

// measureTextIndex repeats workload 4 with a text index, which the peers have no way to add.
func (t *trial) measureTextIndex(ctx context.Context, servers []*server) error {
	id, took, err := t.cellarer.addIndex(ctx, []byte(`{"kind":"index","id":"$i","set":{"entity_type":"orders","text":true}}`))
	if err != nil {
		return err
	}
	w := t.shop.rareWord()
	w.title = fmt.Sprintf("the same with a text index, made in %.1f s", took.Seconds())
	if err := t.measure(ctx, servers, []workload{w}); err != nil {
		return err
	}
	return t.cellarer.dropIndex(ctx, id)
}

// measureAdvice runs workload 2 without its index, and then with the one that get_insight advises.
func (t *trial) measureAdvice(ctx context.Context, s *server) error {
	if err := t.cellarer.dropIndex(ctx, "orders(customer_id,ordered_on)"); err != nil {
		return err
	}
	w := t.shop.latestOrders()
	w.slow, w.title = true, "without its index"
	if err := t.measure(ctx, []*server{s}, []workload{w}); err != nil {
		return err
	}
	var report struct {
		Missing []struct {
			Properties []string
			Fix        json.RawMessage
		}
	}
	if err := t.cellarer.call(ctx, "get_insight", `{"view":"indexes"}`, &report); err != nil {
		return err
	}
	for _, missing := range report.Missing {
		if slices.Contains(missing.Properties, "customer_id") {
			if _, _, err := t.cellarer.addIndex(ctx, missing.Fix); err != nil {
				return err
			}
			w.title = fmt.Sprintf("with the advised index on %v", missing.Properties)
			return t.measure(ctx, []*server{s}, []workload{w})
		}
	}
	return fmt.Errorf("get_insight advises no index on customer_id, but %v", report.Missing)
}
