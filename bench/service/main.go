// Command service measures "vouchgate serve" beside an empty net/http handler, with the
// same load from this process. docs/benchmarks.md gives the commands.
package main

import (
	"bufio"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"time"
)

var (
	binary      = flag.String("binary", "./vouchgate", "the `program` to measure")
	against     = flag.String("against", "", "another `program`, such as a release, to measure in place of the empty handler")
	database    = flag.String("database", "", "an empty PostgreSQL database's `URL`, instead of files")
	duration    = flag.Duration("duration", 5*time.Second, "of each round")
	rounds      = flag.Int("rounds", 3, "how often each side runs, in turn")
	connections = flag.Int("connections", 16, "requests that are under way at once")
	soak        = flag.Bool("soak", false, "leave the empty handler out, to watch memory")
	beEmpty     = flag.Bool("be-empty", false, "be the empty handler")
)

func main() {
	flag.Parse()
	run := measure
	if *beEmpty {
		run = serveNothing
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func serveNothing() error {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "http://%s\n", socket.Addr())
	return (&http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), ReadHeaderTimeout: time.Minute}).Serve(socket)
}

// start returns a server's address, once it has said it.
func start(cmd *exec.Cmd) (string, error) {
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	line, _ := bufio.NewReader(log).ReadString('\n')
	found := regexp.MustCompile(`http://([\d.:]+)`).FindStringSubmatch(line)
	if found == nil {
		return "", errors.New("the server did not start: " + line)
	}
	return found[1], nil
}

func measure() error {
	scratch, err := os.MkdirTemp("", "vouchgate-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	token, args := rand.Text(), []string{"serve", "--listen", "0"}
	if *database != "" {
		args = append(args, "--database", *database)
	}
	servers, otherName := [2]*exec.Cmd{exec.Command(*binary, args...), exec.Command(os.Args[0], "-be-empty")}, "empty" //nolint:gosec // the user names it
	if *against != "" {
		servers[1], otherName = exec.Command(*against, "serve", "--listen", "0"), "the other" //nolint:gosec // the same
	}
	var addresses [2]string
	for i, server := range servers {
		server.Env = append(os.Environ(), fmt.Sprintf("VOUCHGATE_HOME=%s/%d", scratch, i), "VOUCHGATE_TOKEN="+token)
		if addresses[i], err = start(server); err != nil {
			return err
		}
		defer end(server)
	}
	var shares []float64
	var counts [2]int
	for range *rounds {
		scans, err := drive(addresses[0], token)
		if err != nil {
			return err
		}
		counts[0] += scans.count
		fmt.Printf("%6.0f scans/s, p50 %v, p99 %v, resident %s", scans.rate, scans.median, scans.p99, resident(servers[0].Process.Pid))
		if !*soak {
			other, err := drive(addresses[1], token)
			if err != nil {
				return err
			}
			counts[1] += other.count
			shares = append(shares, 100*scans.rate/other.rate)
			fmt.Printf("; %s %6.0f/s, so %.0f%%", otherName, other.rate, shares[len(shares)-1])
		}
		fmt.Println()
	}
	if len(shares) > 0 {
		fmt.Printf("median: %.0f%%; CPU time of a request: %v, and %v for %s\n", slices.Sorted(slices.Values(shares))[len(shares)/2],
			end(servers[0])/time.Duration(counts[0]), end(servers[1])/time.Duration(counts[1]), otherName)
	}
	return nil
}

// end stops a server, and returns the CPU time that it has used.
func end(server *exec.Cmd) time.Duration {
	_, _ = server.Process.Kill(), server.Wait()
	return server.ProcessState.UserTime() + server.ProcessState.SystemTime()
}

func resident(pid int) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if found := regexp.MustCompile(`VmRSS:\s*(.*)`).FindSubmatch(status); found != nil {
		return string(found[1])
	}
	return "unknown"
}
