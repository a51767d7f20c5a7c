package pipeline

import (
	"fmt"
	"time"
)

// longestStuckCall is how long closing waits for a call that libav cannot interrupt: the lookup of a
// name, a frozen X server, or a lavfi graph that gives nothing.
const longestStuckCall = 700 * time.Millisecond

// occupy does work that uses the demuxer on a goroutine of its own. No other may be under way.
func (in *input) occupy(work func()) {
	idle := make(chan struct{})
	in.idle = idle
	go func() {
		defer close(idle)
		work()
	}()
}

// close frees everything. Reading must have been called off, and the decoders have ended. If a call is
// still stuck at the deadline, the demuxer is closed when that returns.
func (in *input) close(deadline time.Time) {
	for _, decoded := range in.decoded {
		decoded.close()
	}
	for _, queue := range in.buffer.openQueues() {
		queue.close()
	}
	if in.isIdleBy(deadline) {
		in.closeDemuxer()
		return
	}
	in.job.Logger.Warn(fmt.Sprintf("reading %s cannot be interrupted, so it stays open until that read returns", in))
	go func() {
		<-in.idle
		in.closeDemuxer()
	}()
}

func (in *input) isIdleBy(deadline time.Time) bool {
	if in.idle == nil {
		return true
	}
	select {
	case <-in.idle:
	case <-time.After(time.Until(deadline)):
	}
	select {
	case <-in.idle:
		return true
	default:
		return false
	}
}

// finish closes a graph that libav runs, whose filters may have files to write.
func (in *input) finish() {
	if in.Format == "lavfi" && in.isIdleBy(time.Now().Add(longestStuckCall)) {
		in.closeDemuxer()
	}
}

func (in *input) closeDemuxer() {
	in.closed.Do(func() {
		if in.demuxer != nil {
			in.demuxer.Close()
		}
		if in.pipe != nil {
			_ = in.pipe.Close()
		}
	})
}
