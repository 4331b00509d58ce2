package session

// batchBytes is how much of a backlog is unsealed at a time. A shorter one is not
// worth a second goroutine.
const batchBytes = 64 << 10

// batch holds entries one after the other.
type batch struct {
	bytes []byte
	ends  []int
}

// readAhead passes take the entries that read yields. It runs read on another
// goroutine, so that unsealing overlaps with what take does.
func readAhead(read func(yield func(entry []byte, _ bool)) error, take func(entry []byte)) (err error) {
	const batches = 4
	free, filled := make(chan *batch, batches), make(chan *batch, batches)
	for range batches {
		free <- new(batch)
	}
	go func() {
		defer close(filled)
		b := <-free
		err = read(func(entry []byte, _ bool) {
			b.bytes = append(b.bytes, entry...)
			if b.ends = append(b.ends, len(b.bytes)); len(b.bytes) >= batchBytes {
				filled <- b
				b = <-free
			}
		})
		filled <- b
	}()
	for b := range filled {
		start := 0
		for _, end := range b.ends {
			take(b.bytes[start:end])
			start = end
		}
		b.bytes, b.ends = b.bytes[:0], b.ends[:0]
		free <- b
	}
	return err
}
