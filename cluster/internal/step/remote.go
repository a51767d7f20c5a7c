package step

import (
	"io"
	"net/rpc"
	"slices"
	"sync"
)

const (
	// readAhead is how many blocks are on their way while a file is read in order, since each takes a request.
	readAhead = 3
	// keptBlocks lets a demuxer go back and forth among a few places, as it does in a badly interleaved MP4.
	keptBlocks = 16
)

// remoteFile is a Source as the child reads it. It is safe for concurrent use.
type remoteFile struct {
	parent *rpc.Client
	source Source
	size   int64

	mu sync.Mutex
	// blocks has the one that was used longest ago first.
	blocks []*remoteBlock
}

type remoteBlock struct {
	number int64
	await  func() ([]byte, error)
}

func openRemote(parent *rpc.Client, source Source) (*io.SectionReader, error) {
	f := &remoteFile{parent: parent, source: source}
	err := parent.Call("Parent.Open", source, &f.size)
	return io.NewSectionReader(f, 0, f.size), err
}

func (f *remoteFile) ReadAt(into []byte, offset int64) (count int, err error) {
	for count < len(into) {
		at := offset + int64(count)
		data, err := f.blockAt(at / blockSize).await()
		if err != nil {
			return count, err
		}
		if int64(len(data)) <= at%blockSize {
			return count, io.EOF
		}
		count += copy(into[count:], data[at%blockSize:])
	}
	return count, nil
}

func (f *remoteFile) blockAt(number int64) *remoteBlock {
	f.mu.Lock()
	defer f.mu.Unlock()
	isInOrder := f.find(number-1) >= 0
	block := f.request(number)
	for ahead := number + 1; isInOrder && ahead <= number+readAhead && ahead*blockSize < f.size; ahead++ {
		f.request(ahead)
	}
	return block
}

func (f *remoteFile) find(number int64) int {
	return slices.IndexFunc(f.blocks, func(b *remoteBlock) bool { return b.number == number })
}

// request returns a block that is kept, or else asks for it without waiting.
func (f *remoteFile) request(number int64) *remoteBlock {
	if i := f.find(number); i >= 0 {
		block := f.blocks[i]
		f.blocks = append(slices.Delete(f.blocks, i, i+1), block)
		return block
	}
	if len(f.blocks) == keptBlocks {
		f.blocks = slices.Delete(f.blocks, 0, 1)
	}
	var data []byte
	call := f.parent.Go("Parent.Read", Block{f.source, number}, &data, nil)
	block := &remoteBlock{number, sync.OnceValues(func() ([]byte, error) {
		<-call.Done
		return data, call.Error
	})}
	f.blocks = append(f.blocks, block)
	return block
}
