package x11

import (
	"fmt"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/shm"
	"golang.org/x/sys/unix"
)

// segmentPool has memory that is shared with the server. It grows to as many segments as there are
// frames in use, which the pipeline's short queues keep to a few.
type segmentPool struct {
	conn *xgb.Conn

	mu sync.Mutex
	// The last of the spare segments is used first, since it may still be in the cache.
	spare  []segment
	closed bool
}

type segment struct {
	id     shm.Seg
	memory []byte
}

// newSegmentPool returns nil for a server that cannot share memory, such as one on another machine.
func newSegmentPool(conn *xgb.Conn) *segmentPool {
	if shm.Init(conn) != nil {
		return nil
	}
	p := &segmentPool{conn: conn}
	trial, err := p.create(1)
	if err != nil {
		return nil
	}
	p.destroy(trial)
	return p
}

func (p *segmentPool) take(size int) (segment, error) {
	for {
		p.mu.Lock()
		last := len(p.spare) - 1
		if last < 0 {
			p.mu.Unlock()
			return p.create(size)
		}
		s := p.spare[last]
		p.spare = p.spare[:last]
		p.mu.Unlock()
		if len(s.memory) >= size {
			return s, nil
		}
		p.destroy(s) // the screen has grown
	}
}

func (p *segmentPool) put(s segment) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		_ = unix.SysvShmDetach(s.memory)
	} else {
		p.spare = append(p.spare, s)
	}
}

func (p *segmentPool) create(size int) (s segment, err error) {
	if s.id, err = shm.NewSegId(p.conn); err != nil {
		return s, err
	}
	key, err := unix.SysvShmGet(unix.IPC_PRIVATE, size, unix.IPC_CREAT|0o600)
	if err != nil {
		return s, fmt.Errorf("cannot get %d bytes of shared memory: %w", size, err)
	}
	s.memory, err = unix.SysvShmAttach(key, 0, 0)
	// Linux keeps a removed segment for its users, so not even a killed process leaves one behind.
	_, _ = unix.SysvShmCtl(key, unix.IPC_RMID, nil)
	if err != nil {
		return s, fmt.Errorf("cannot map %d bytes of shared memory: %w", size, err)
	}
	if err = shm.AttachChecked(p.conn, s.id, uint32(key), false).Check(); err != nil {
		_ = unix.SysvShmDetach(s.memory)
	}
	return s, err
}

func (p *segmentPool) destroy(s segment) {
	shm.Detach(p.conn, s.id)
	_ = unix.SysvShmDetach(s.memory)
}

// close is for after the connection, whose end detaches the server. A nil pool does nothing.
func (p *segmentPool) close() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.spare {
		_ = unix.SysvShmDetach(s.memory)
	}
	p.spare, p.closed = nil, true
}
