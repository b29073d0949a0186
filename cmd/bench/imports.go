package main

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

// measureImports times `cellarer import` of CSV files into new entity types.
func (t *trial) measureImports(ctx context.Context) error {
	t.report.header("Import of a CSV file", "Time", "Rows/s", "Peak memory", "Peak without mapped files")
	for _, rows := range t.importRows {
		name := fmt.Sprintf("import%d", rows)
		file := filepath.Join(t.scratch, "orders.csv")
		if err := t.shop.writeCSV(file, rows); err != nil {
			return err
		}
		flags, err := t.engine.blank(ctx, name)
		if err != nil {
			return err
		}
		if _, err := t.cellarer.run(ctx, append([]string{"db", "create", name}, flags...), []string{"user", "add", name, "admin", "--admin"}); err != nil {
			return err
		}
		began := time.Now()
		p, err := startProcess(ctx, t.cellarer.command("import", name, file))
		if err != nil {
			return err
		}
		if err := p.wait(); err != nil {
			return err
		}
		elapsed := time.Since(began).Seconds()
		if err := t.cellarer.checkImport(ctx, name, rows); err != nil {
			return err
		}
		t.report.row(figure(float64(rows))+" rows", figure(elapsed)+" s", figure(float64(rows)/elapsed), megabytes(p.peak.Load()), megabytes(p.peakOwn.Load()))
	}
	return nil
}

func (c cellarer) checkImport(ctx context.Context, database string, rows int) error {
	answer, err := c.run(ctx, []string{"call", database, "search_entities", `{"type":"orders","limit":0}`, "--as", "admin"})
	if err != nil {
		return err
	}
	var result struct{ Count int }
	if err := json.Unmarshal([]byte(answer), &result); err != nil {
		return err
	}
	if result.Count != rows {
		return fmt.Errorf("an import of %d rows left %d entities", rows, result.Count)
	}
	return nil
}

func (s *shop) writeCSV(path string, rows int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	writer := csv.NewWriter(file)
	err = writer.Write(orderColumns)
	record := make([]string, len(orderColumns))
	for _, o := range s.drawOrders(rand.New(rand.NewPCG(2, 2)), rows) {
		for i, value := range s.values(o) {
			record[i] = fmt.Sprint(value)
		}
		err = errors.Join(err, writer.Write(record))
	}
	writer.Flush()
	return errors.Join(err, writer.Error(), file.Sync(), file.Close())
}
