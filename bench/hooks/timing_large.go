package main

import (
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"
)

const largeResult, largeSamples = 1 << 20, 5

// largeKinds gives the nth line of each kind of large result.
var largeKinds = []struct {
	name string
	line func(n int) string
}{
	{"prose", func(n int) string {
		return fmt.Sprintf("The committee met again on day %d, and agreed that the bridge should be painted before winter.\n", n)
	}},
	{"JSON", func(n int) string {
		return fmt.Sprintf(`{"id":%d,"name":"item %d","url":"https://shop.example/items/%d","tags":["new","sale"],"price":%d.5},`, n, n, n, n%97)
	}},
	{"minified code", func(n int) string {
		return fmt.Sprintf(`function a%x(e,t){return e&&t.b%x?e.map(n=>n[%d]|t):void 0};`, n, n/3, n%9)
	}},
	{"log", func(n int) string {
		return fmt.Sprintf("2026-03-02T10:%02d:%02d.%03dZ INFO GET /api/orders/%d from 10.0.%d.%d took %dms\n", n/60%60, n%60, n%1000, n, n%251, n%241, n%89)
	}},
	{"lock file", func(n int) string {
		sum := sha512.Sum512(fmt.Append(nil, n))
		return fmt.Sprintf("lib-%d@1.%d.0:\n  resolved \"https://packages.example/lib-%[1]d/-/lib-%[1]d-1.%[2]d.0.tgz\"\n  integrity sha512-%s\n",
			n, n%20, base64.StdEncoding.EncodeToString(sum[:]))
	}},
	{"Chinese", func(n int) string {
		return fmt.Sprintf("第%d次会议决定，%c%c大桥应在冬天之前完成维修。\n", n, 0x4e00+n%3001, 0x4e00+n%2003)
	}},
}

// printLargeResults also times the next two calls, of which the first indexes the result.
func printLargeResults(binary string, h host, files map[string]string) error {
	fmt.Printf("\n%-14s %-32s %s\n", "1 MiB of", "the result: median ms / slowest", "the next call; the one after")
	times := make([][3][]time.Duration, len(largeKinds))
	for range largeSamples {
		for i, kind := range largeKinds {
			var text strings.Builder
			for n := 0; text.Len() < largeResult; n++ {
				text.WriteString(kind.line(n))
			}
			b, err := newSandbox(binary, h, files)
			if err != nil {
				return err
			}
			startErr := b.start()
			_, result, resultErr := b.play(step{verb: shellVerb, arg: "cat large.txt", result: text.String()})
			next, _, nextErr := b.play(searchStep(0))
			later, _, laterErr := b.play(searchStep(1))
			if err := errors.Join(startErr, resultErr, nextErr, laterErr); err != nil {
				return err
			}
			for j, a := range []answer{result, next, later} {
				times[i][j] = append(times[i][j], a.took)
			}
		}
	}
	for i, kind := range largeKinds {
		result := summary(times[i][0], percentile(times[0][0], 50), "prose")
		fmt.Printf("%-14s %-32s %.1f; %.1f\n", kind.name, result, percentile(times[i][1], 50), percentile(times[i][2], 50))
	}
	return nil
}
