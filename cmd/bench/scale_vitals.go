package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// mostGrowth is the share by which a sign may rise over a run, and count as flat.
const mostGrowth = 0.1

// signs are what is watched of a server, by the names of its own metrics.
var signs = [...]struct {
	title, metric, unit string
	// flat says that it must not grow under a steady load. Mapped files do, with the data.
	flat bool
}{
	{"Resident memory", "process_resident_memory_bytes", " MB", false},
	{"Memory without mapped files", "process_resident_memory_anon_bytes", " MB", true},
	{"Go's heap", "go_memstats_heap_inuse_bytes", " MB", false},
	{"Goroutines", "go_goroutines", "", true},
	{"Threads", "process_num_threads", "", false},
	{"Open files", "process_open_fds", "", true},
	{"Calls in flight", "cellarer_calls_in_flight", "", false},
	{"Requests waiting", "cellarer_requests_waiting", "", false},
}

// vitals is one reading of the signs.
type vitals struct {
	at     time.Time
	values [len(signs)]float64
}

func (f *fleet) readVitals(ctx context.Context) (vitals, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+f.metrics+"/metrics", nil)
	if err != nil {
		return vitals{}, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return vitals{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return vitals{}, err
	}
	v := vitals{at: time.Now()}
	for i, sign := range signs {
		_, rest, _ := strings.Cut(string(text), "\n"+sign.metric+" ")
		number, _, _ := strings.Cut(rest, "\n")
		if v.values[i], err = strconv.ParseFloat(number, 64); err != nil {
			return v, fmt.Errorf("the server does not report %s, as it does on Linux", sign.metric)
		}
		if sign.unit != "" {
			v.values[i] /= 1e6
		}
	}
	return v, nil
}

func highest(readings []vitals) (v vitals) {
	for _, reading := range readings {
		for i, value := range reading.values {
			v.values[i] = max(v.values[i], value)
		}
	}
	return v
}

func typical(readings []vitals) (v vitals) {
	for i := range v.values {
		var values []float64
		for _, reading := range readings {
			values = append(values, reading.values[i])
		}
		v.values[i] = median(values)
	}
	return v
}

// trend fits a line to one sign: the median of the slopes between all pairs of
// readings, which a few spikes do not move. It returns the rise in a minute,
// and that over all the readings as a share of the usual value.
func trend(readings []vitals, sign int) (perMinute, share float64) {
	var slopes []float64
	for i, later := range readings {
		for _, earlier := range readings[:i] {
			slopes = append(slopes, (later.values[sign]-earlier.values[sign])/later.at.Sub(earlier.at).Minutes())
		}
	}
	perMinute = median(slopes)
	return perMinute, perMinute * readings[len(readings)-1].at.Sub(readings[0].at).Minutes() / typical(readings).values[sign]
}

func (r report) vitals(titles []string, columns ...vitals) {
	r.header(append([]string{"The server"}, titles...)...)
	for i, sign := range signs {
		cells := []string{sign.title}
		for _, column := range columns {
			cells = append(cells, fmt.Sprintf("%.0f%s", column.values[i], sign.unit))
		}
		r.row(cells...)
	}
}
