// Package inspect is what package filtertest needs of every device, and applications do not.
package inspect

import "sync/atomic"

// OpenPools counts the pools of pictures that have not been closed.
var OpenPools atomic.Int64

// AlwaysSplit spreads even the smallest picture over a device's threads.
var AlwaysSplit atomic.Bool
