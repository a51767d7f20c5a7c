// Package clients holds the tests in which real programs that run ffmpeg do their jobs through a link
// to gofilter, and a real player plays its output. `make test-clients` installs them and runs the tests.
package clients
