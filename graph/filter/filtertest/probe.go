package filtertest

import (
	"sync/atomic"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device"
)

// probe is a device that counts its open pools, and spreads even the smallest picture over its threads.
type probe struct {
	*hwctx.Device
	openPools atomic.Int64
}

func openProbe(config hwctx.Config) (*probe, error) {
	opened, err := hwctx.Open(config)
	if err != nil {
		return nil, err
	}
	p, inner := &probe{Device: opened}, device.Of(opened)
	inner.Threads.MinStripBytes, inner.Host = 1, countingHost{inner.Host, p}
	if inner.GPU != nil {
		inner.GPU = countingGPU{inner.GPU, p}
	}
	return p, nil
}

func (p *probe) count(pool device.Pool, err error) (device.Pool, error) {
	if err == nil {
		p.openPools.Add(1)
	}
	return countedPool{pool, p}, err
}

type (
	countingHost struct {
		device.Backend
		probe *probe
	}
	countingGPU struct {
		device.Accelerator
		probe *probe
	}
	countedPool struct {
		device.Pool
		probe *probe
	}
)

func (c countingHost) NewPool(f frame.Format) (device.Pool, error) {
	return c.probe.count(c.Backend.NewPool(f))
}

func (c countingGPU) NewPool(f frame.Format) (device.Pool, error) {
	return c.probe.count(c.Accelerator.NewPool(f))
}

func (c countedPool) Close() {
	c.probe.openPools.Add(-1)
	c.Pool.Close()
}
