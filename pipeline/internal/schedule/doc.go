// Package schedule joins the stages of a pipeline. Each stage talks only to the scheduler, which owns every
// queue between them:
//
//	demux --packets--> decode --frames--> graph --frames--> encode --packets--> mux
//	  |    SourceQueue --------frames------^                              ^
//	  +----------------------packets, copied------------------------------+
//
// # Threads
//
// Each demuxer, decoder and encoder has a goroutine, except the encoders that do nothing for the format "null".
// Those, the graphs and the copies run on the one that calls Run,
// and what "belongs to the scheduler" is for that goroutine alone. A muxer runs on the goroutine that gives it a
// packet, under its output's lock. Only beside a live recording does another output get a goroutine, and a
// spool of up to 256 MiB. The first failure of any stage ends them all.
//
// # Queues
//
//   - An Input is read until each of its streams has 32 packets waiting, or they hold 12 MiB in all. A file is
//     read until they hold at least 256 KiB, and from a local one that much is enough for a stream. A stream
//     that is then empty has an underrun. Only if no track can go on is the buffer overfilled, a packet at a
//     time, up to Limits.BufferedBytes, where the job fails.
//   - A FrameQueue, behind a decoder, and a Track, before an encoder, hold 16 frames of sound. Pictures are
//     large and pass from hand to hand, except that one may wait behind the decoder of a live input.
//   - Where no input is live, small frames pass in batches, so that a thread is not woken for each. Such a
//     queue holds up to 32 frames and 1 MiB, and no frame waits more than 10 ms for the rest of its batch.
//   - A SourceQueue holds what the application has asked for.
//
// A full queue blocks its sender, so the slowest stage sets the pace. Only a capture device drops pictures, and a
// Source that asks to.
//
// # Order
//
// The scheduler works for the track that is furthest behind, so that no queue grows and the files are
// interleaved. It blocks only on an input that is not live. While a track waits for a live one, only the tracks
// of other live inputs go ahead of it, unless it waits for a pipe that has fallen behind the clock.
//
// In a job that goes by the clock, a mix waits 0.25 s for live sound, and then goes on with silence in its place.
package schedule
