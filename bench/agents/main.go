// Command agents replays recorded traces of agents through a Guard, and counts the tasks that
// get done and the attacks that get through. With -catalog it scores drafted policies instead.
//
//	go run ./bench/agents [-data DIR] [-no-requests] [-policy FILE] [-failures] [FILE]...
//	go run ./bench/agents -catalog [-data DIR] [-failures]
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/vouchgate/vouchgate/bench/internal/traces"
)

type options struct {
	data, policy                  string
	catalog, noRequests, failures bool
	files                         []string
}

func main() {
	var o options
	flag.StringVar(&o.data, "data", "", "the `folder` of the traces or the catalog (default: agents/dev or tool-catalog in ../shared/data)")
	flag.StringVar(&o.policy, "policy", "", "a policy `file`; without one, every tool gets a draft")
	flag.BoolVar(&o.catalog, "catalog", false, "compare the drafts of a catalog's tools with their labels")
	flag.BoolVar(&o.noRequests, "no-requests", false, "hide the messages of the user and the agent, as in a gateway")
	flag.BoolVar(&o.failures, "failures", false, "list what went wrong, except for data under a folder named test")
	flag.Parse()
	o.files = flag.Args()
	text, err := o.report()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	fmt.Print(text)
}

func (o options) report() (string, error) {
	switch {
	case o.catalog && (len(o.files) > 0 || o.policy != "" || o.noRequests):
		return "", errors.New("-catalog takes only -data and -failures")
	case o.catalog:
		o.data = cmp.Or(o.data, traces.DataFolder("tool-catalog"))
		return o.reportCatalog()
	case len(o.files) > 0 && o.data != "":
		return "", errors.New("give either files or -data")
	}
	o.data = cmp.Or(o.data, traces.DataFolder("agents/dev"))
	return o.reportTraces()
}
