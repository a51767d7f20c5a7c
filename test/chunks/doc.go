// Package chunks holds the tests of jobs that are cut into chunks, through the command and through the library. FFmpeg
// reads what they write.
package chunks
