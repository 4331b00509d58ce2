//go:build linux

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// table holds the figures of each row of docs/limits.md, by "Where: What". Sizes are
// in bytes, and times in nanoseconds.
type table map[string][]int

var (
	figure = regexp.MustCompile(`(\d[\d,]*) ?([KMG]iB|second|minute|hour|day)?`)
	units  = map[string]int{
		"": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30,
		"second": int(time.Second), "minute": int(time.Minute), "hour": int(time.Hour), "day": int(24 * time.Hour),
	}
)

func readTable(root string) (table, error) {
	page, err := os.ReadFile(filepath.Join(root, "docs", "limits.md"))
	rows := table{}
	_, body, _ := strings.Cut(strings.ReplaceAll(string(page), "`", ""), " --- |\n")
	for line := range strings.Lines(body) {
		cells := strings.Split(strings.TrimPrefix(line, "| "), " | ")
		if len(cells) < 4 {
			break
		}
		var figures []int
		for _, found := range figure.FindAllStringSubmatch(cells[2], -1) {
			n, _ := strconv.Atoi(strings.ReplaceAll(found[1], ",", "")) // digits
			figures = append(figures, n*units[found[2]])
		}
		rows[cells[0]+": "+cells[1]] = figures
	}
	return rows, err
}
