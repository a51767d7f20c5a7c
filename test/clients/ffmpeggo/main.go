// Command ffmpeggo does a job with u2takey/ffmpeg-go for the tests one folder up: ffmpeggo JOB [INPUT].
// It is a module of its own, so that gofilter does not depend on that library.
package main

import (
	"bytes"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"

	ffmpeg "github.com/u2takey/ffmpeg-go"
)

func main() {
	jobs := map[string]func(args []string) error{"graph": graph, "frame": frame, "raw": raw, "progress": progress}
	if err := jobs[os.Args[1]](os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(job *ffmpeg.Stream) error { return job.OverWriteOutput().WithErrorOutput(os.Stderr).Run() }

// graph joins the third second to the first, and lays a small copy of the second over the top left corner.
func graph(args []string) error {
	second := func(start int) *ffmpeg.Stream {
		return ffmpeg.Input(args[0], ffmpeg.KwArgs{"ss": start, "t": 1}).Video()
	}
	inset := second(1).Filter("scale", ffmpeg.Args{"64:-2"}).HFlip()
	return run(ffmpeg.Concat([]*ffmpeg.Stream{second(2), second(0)}).
		Overlay(inset, "pass").
		DrawBox(200, 100, 40, 40, "white", 5).
		Output("out.mp4"))
}

// frame prints frame 60 as a JPEG.
func frame(args []string) error {
	return run(ffmpeg.Input(args[0]).
		Filter("select", ffmpeg.Args{"gte(n,60)"}).
		Output("pipe:", ffmpeg.KwArgs{"vframes": 1, "format": "image2", "vcodec": "mjpeg"}).
		WithOutput(os.Stdout))
}

// raw encodes 20 blue frames from memory.
func raw([]string) error {
	frames := bytes.Repeat([]byte{0, 0, 255}, 320*180*20)
	return run(ffmpeg.Input("pipe:", ffmpeg.KwArgs{"format": "rawvideo", "pix_fmt": "rgb24", "s": "320x180"}).
		Output("out.mp4", ffmpeg.KwArgs{"pix_fmt": "yuv420p"}).
		WithInput(bytes.NewReader(frames)))
}

// progress transcodes, and prints what arrives at a socket, as the library's showProgress example has it.
func progress(args []string) error {
	socket, err := filepath.Abs("progress.sock")
	if err != nil {
		return err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	defer listener.Close()
	copied := make(chan error, 1)
	go func() {
		connection, err := listener.Accept()
		if err == nil {
			defer connection.Close()
			_, err = io.Copy(os.Stdout, connection)
		}
		copied <- err
	}()
	err = run(ffmpeg.Input(args[0]).
		Output("out.mp4", ffmpeg.KwArgs{"c:v": "libx264", "preset": "veryslow"}).
		GlobalArgs("-progress", "unix://"+socket))
	if err != nil {
		return err
	}
	return <-copied
}
