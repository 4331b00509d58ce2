package cli

import (
	"iter"
	"runtime"
	"sync"
)

// inOrder runs jobs on all cores and emits each result as soon as those before
// it are out. It takes a job only when a core is free, which bounds memory. If
// emit fails, it returns once the running jobs end, without waiting for input.
func inOrder[R any](jobs iter.Seq[func() R], emit func(R) error) error {
	const resultsPerCore = 16 // lets the others run ahead of one slow job
	cores := runtime.GOMAXPROCS(0)
	results := make(chan chan R, cores*resultsPerCore)
	queue := make(chan func())
	stop := make(chan struct{})

	var workers sync.WaitGroup
	defer workers.Wait()
	defer close(stop)
	for range cores {
		workers.Go(func() {
			for {
				select {
				case run := <-queue:
					run()
				case <-stop:
					return
				}
			}
		})
	}
	go func() {
		defer close(results)
		for job := range jobs {
			result := make(chan R, 1)
			if !send(queue, func() { result <- job() }, stop) || !send(results, result, stop) {
				return
			}
		}
	}()
	for result := range results {
		if err := emit(<-result); err != nil {
			return err
		}
	}
	return nil
}

// jobsFor makes a job of each input, as it arrives.
func jobsFor[T, R any](inputs iter.Seq[T], work func(T) R) iter.Seq[func() R] {
	return func(yield func(func() R) bool) {
		inputs(func(input T) bool { return yield(func() R { return work(input) }) })
	}
}

func send[T any](to chan<- T, value T, stop <-chan struct{}) bool {
	select {
	case to <- value:
		return true
	case <-stop:
		return false
	}
}
