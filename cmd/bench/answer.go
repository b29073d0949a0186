package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// row is one row of an answer, by column.
type row map[string]any

// texts returns the text contents of a tool's result, sent as JSON or as one event.
func texts(body []byte) ([]string, error) {
	var message struct {
		Result struct{ Content []struct{ Text string } }
	}
	if err := json.Unmarshal(body[max(0, bytes.IndexByte(body, '{')):], &message); err != nil {
		return nil, err
	}
	var all []string
	for _, content := range message.Result.Content {
		all = append(all, content.Text)
	}
	return all, nil
}

// checkAnswer reports how a server's answer differs from the right rows.
func checkAnswer(d dialect, body []byte, want []row) error {
	contents, err := texts(body)
	if err != nil {
		return err
	}
	var got []row
	for _, text := range contents {
		rows, err := d.rows([]byte(text))
		if err != nil {
			return fmt.Errorf("%w in %.300s", err, text)
		}
		got = append(got, rows...)
	}
	return compareRows(got, want)
}

// compareRows allows columns beyond those wanted.
func compareRows(got, want []row) error {
	if len(got) != len(want) {
		return fmt.Errorf("got %d rows, want %d", len(got), len(want))
	}
	for i := range want {
		for column, value := range want[i] {
			if spell(got[i][column]) != spell(value) {
				return fmt.Errorf("row %d has %s = %v, want %v", i+1, column, got[i][column], value)
			}
		}
	}
	return nil
}

// spell evens out what servers differ in harmlessly: numbers sent as text or
// with trailing zeros, and dates sent with a midnight.
func spell(value any) string {
	text := fmt.Sprint(value)
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	text, _, _ = strings.Cut(text, "T00:00:00")
	return text
}
