package session

import (
	"sync"

	"github.com/klauspost/compress/zstd"
)

// minCompressed is the shortest entry that saves enough room to pay for starting the compressor.
const minCompressed = 4 << 10

// An entry's seal makes a checksum needless, and only an authentic entry is ever expanded.
var (
	compressors = sync.Pool{New: func() any {
		const window = 128 << 10
		compressor, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(window), zstd.WithLowerEncoderMem(true), zstd.WithEncoderCRC(false)) // the options are valid
		return compressor
	}}
	expanders = sync.Pool{New: func() any {
		expander, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxFileBytes)) // as above
		return expander
	}}
)

func compress(entry []byte) []byte {
	compressor := compressors.Get().(*zstd.Encoder)
	defer compressors.Put(compressor)
	return compressor.EncodeAll(entry, nil)
}

func expand(compressed []byte) ([]byte, error) {
	expander := expanders.Get().(*zstd.Decoder)
	defer expanders.Put(expander)
	return expander.DecodeAll(compressed, nil)
}
