// Package compat holds the tests that run the gofilter command beside the real ffmpeg, on everyday
// commands and ordinary files.
package compat
