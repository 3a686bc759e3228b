package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// speedUnit ends the names of the metrics for which more is better.
const speedUnit = "MB/s"

// figures holds a value per round for each metric and column.
type figures struct {
	metrics []string // in the order in which they were first recorded
	values  map[[2]string][]float64
}

func (f *figures) add(metric, column string, value float64) {
	if f.values == nil {
		f.values = map[[2]string][]float64{}
	}
	if !slices.Contains(f.metrics, metric) {
		f.metrics = append(f.metrics, metric)
	}
	f.values[[2]string{metric, column}] = append(f.values[[2]string{metric, column}], value)
}

// median is NaN where nothing was measured.
func (f *figures) median(metric, column string) float64 {
	return quantile(f.values[[2]string{metric, column}], 0.5)
}

func quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	return sorted[min(int(q*float64(len(sorted))), len(sorted)-1)]
}

type report struct {
	targets          []target
	compared, scaled figures
}

func (r *report) markdown(machine string, rounds int) string {
	var names, releases []string
	for _, tg := range r.targets {
		names = append(names, tg.name)
		if tg.release != "" {
			releases = append(releases, tg.release)
		}
	}
	text := fmt.Sprintf("Median of %d rounds on %s: %s.\n", rounds, machine, strings.Join(releases, "; "))
	text += table(r.compared.metrics, slices.Concat(names, []string{"berth ÷ tmux", "÷ best peer", "÷ bare", "÷ earlier"}), func(metric string) []string {
		var cells []string
		for _, name := range names {
			cells = append(cells, number(r.compared.median(metric, name)))
		}
		berth := r.compared.median(metric, "berth")
		return append(cells, ratio(berth, r.compared.median(metric, "tmux")), ratio(berth, r.bestPeer(metric)),
			ratio(berth, r.compared.median(metric, "bare")), ratio(berth, r.compared.median(metric, earlier)))
	})
	return text + table(r.scaled.metrics, append(scaleColumns[:], "growth"), func(metric string) []string {
		small, large := r.scaled.median(metric, scaleColumns[0]), r.scaled.median(metric, scaleColumns[1])
		return []string{number(small), number(large), ratio(large, small)}
	})
}

func (r *report) bestPeer(metric string) float64 {
	var values []float64
	for _, tg := range r.targets {
		if value := r.compared.median(metric, tg.name); hasTabs(tg) && !isBerth(tg) && !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	if strings.HasSuffix(metric, speedUnit) {
		return quantile(values, 1)
	}
	return quantile(values, 0)
}

func table(metrics, columns []string, cells func(metric string) []string) string {
	if len(metrics) == 0 {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "\n| | %s |\n|---|%s\n", strings.Join(columns, " | "), strings.Repeat("--:|", len(columns)))
	for _, metric := range metrics {
		fmt.Fprintf(&b, "| %s | %s |\n", metric, strings.Join(cells(metric), " | "))
	}
	return b.String()
}

// number writes about three digits, or nothing for what is not a number.
func number(value float64) string {
	switch {
	case math.IsNaN(value), math.IsInf(value, 0):
		return ""
	case value >= 100, value == 0:
		return strconv.FormatFloat(value, 'f', 0, 64)
	case value >= 10:
		return strconv.FormatFloat(value, 'f', 1, 64)
	}
	return strconv.FormatFloat(value, 'f', 2, 64)
}

func ratio(a, b float64) string {
	if text := number(a / b); text != "" {
		return text + "x"
	}
	return ""
}
