package starter

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

func inspect(id int) (process, error) {
	folder := "/proc/" + strconv.Itoa(id)
	stat, err := os.ReadFile(folder + "/stat")
	if err != nil {
		return process{}, err
	}
	// The line reads "pid (name) state parent ...", and a name can hold anything.
	const parentAt, startedAt = 1, 19
	after := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(after) <= startedAt {
		return process{}, fmt.Errorf("%s/stat is too short", folder)
	}
	p := process{id: id, input: streamAt(folder + "/fd/0"), output: streamAt(folder + "/fd/1")}
	if _, err := fmt.Sscan(after[parentAt]+" "+after[startedAt], &p.parent, &p.started); err != nil {
		return process{}, fmt.Errorf("%s/stat: %w", folder, err)
	}
	line, _ := os.ReadFile(folder + "/cmdline") // without it, the streams decide
	p.words = strings.Split(strings.TrimRight(string(line), "\x00"), "\x00")
	return p, nil
}

func streamAt(link string) stream {
	name, _ := os.Readlink(link) // those of another user's process are not known
	return stream{name: name, isPipe: strings.HasPrefix(name, "pipe:") || strings.HasPrefix(name, "socket:")}
}

// scope names the boot and the container, within which ids and times count.
func scope() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return string(boot) + namespace
}
